find_path(DOCTEST_INCLUDE doctest/doctest.h REQUIRED)

add_executable(restride_tests
  copy_case.cpp main.cpp test_copy.cpp test_elements.cpp test_pool.cpp test_select.cpp)
target_link_libraries(restride_tests PRIVATE restride_core)
# After the compiler's own headers, so that a cross compiler does not take the host's C library.
target_compile_options(restride_tests PRIVATE -idirafter ${DOCTEST_INCLUDE})
add_test(NAME engines COMMAND restride_tests)

# A sanitizer adds symbols and initialisers of its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  foreach(isa ${RESTRIDE_ISAS})
    add_test(NAME exports_${isa} COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
      -DOBJECT=$<TARGET_OBJECTS:kernels_${isa}> -P ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.cmake)
  endforeach()
endif()

if(RESTRIDE_FUZZER)
  add_executable(fuzz_copy copy_case.cpp fuzz_copy.cpp)
  target_link_libraries(fuzz_copy PRIVATE restride_core)
  target_link_options(fuzz_copy PRIVATE -fsanitize=fuzzer)
  target_compile_options(restride_core PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(restride_core INTERFACE -fsanitize=fuzzer-no-link)
  add_test(NAME fuzzer COMMAND fuzz_copy -seed=1 -runs=20000 -max_len=128 -len_control=0)
endif()
