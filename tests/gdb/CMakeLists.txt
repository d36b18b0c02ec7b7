# Runs a program under gdb, and checks what the pretty-printers make of its variables.
find_program(TENSORGLASS_GDB gdb)
if(NOT TENSORGLASS_GDB OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

add_executable(debuggee Debuggee.cpp)
target_compile_options(debuggee PRIVATE ${test_options} -g
  $<IF:$<CXX_COMPILER_ID:GNU>,-femit-class-debug-always,-fstandalone-debug>)
target_link_libraries(debuggee PRIVATE tensorglass)
add_dependencies(tensorglass_tests debuggee)

add_test(NAME GdbPrinters COMMAND ${CMAKE_COMMAND} -DGDB=${TENSORGLASS_GDB}
         -DPRINTERS=${PROJECT_SOURCE_DIR}/tools/gdb_printers.py
         -DPROGRAM=$<TARGET_FILE:debuggee> -P ${CMAKE_CURRENT_SOURCE_DIR}/Check.cmake)
