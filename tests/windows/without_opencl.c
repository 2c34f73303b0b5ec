// The linker sends the tests' calls here, so that one that asks for a real device skips itself.
#include <buckram/buckram.h>
#include <criterion/criterion.h>

bk_status __real_bk_context_create(const bk_context_options *, bk_context **, bk_error *);
bk_status __wrap_bk_context_create(const bk_context_options *options, bk_context **context,
                                   bk_error *error) {
    bk_error cause = {0};
    const bk_status status = __real_bk_context_create(options, context, error ? error : &cause);
    if (status == BK_ERROR_DEVICE &&
        strstr((error ? error : &cause)->message, "no OpenCL loader ("))
        cr_skip_test("it needs OpenCL");
    return status;
}

bk_status __real_bk_device_list_create(bk_device_list **, bk_error *);
bk_status __wrap_bk_device_list_create(bk_device_list **list, bk_error *error) {
    const bk_status status = __real_bk_device_list_create(list, error);
    if (status == BK_OK && !bk_device_list_get(*list, 0)) cr_skip_test("it needs OpenCL");
    return status;
}
