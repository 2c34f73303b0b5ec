buckram_test(faults
  SOURCES calls.c mock_gpu.c mock_kernels.c rig.c
          test_cache.c test_device_choice.c test_each_fault.c test_fallback.c test_interleaving.c
          test_late_columns.c test_long_runs.c test_odd_devices.c test_races.c test_traffic.c
          test_worlds.c
  LIBRARIES test_support)
target_include_directories(test-faults SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_options(test-faults PRIVATE
  LINKER:--wrap=bk_loader_open,--wrap=bk_opencl_find_entry,--wrap=bk_machine_probe
  LINKER:--wrap=bk_self_test)
