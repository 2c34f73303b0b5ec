// A part of a test's "suite/name", and why it does not run on Windows. A test that calls what
// posix.h lacks, or asks for a real OpenCL device, skips itself.
{"_on_opencl", "it needs OpenCL"},
{"devices_lists_the_index", "it needs OpenCL"},
{"json_is_valid_whatever_a_file_is_called", "Windows forbids such names"},
{"odd_names_are_quoted", "Windows forbids such names"},
{"a_failed_drawing", "its gnuplot is a shell script"},
{"folders_and_devices_are_refused", "Windows has no /dev"},
