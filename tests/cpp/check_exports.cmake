# Fails unless an instruction set's object file offers the linker its table alone, and runs no code
# at start-up. Either could put its instructions on the path of a processor that lacks them.
execute_process(COMMAND ${NM} --defined-only --demangle ${OBJECT}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9a-f]+ [A-Zuvw] [^\n]*" exported "${symbols}")
if(NOT exported MATCHES "^[0-9a-f]+ [DRS] restride::k[A-Za-z0-9]+Table$" OR symbols MATCHES "_GLOBAL__sub_I")
  message(FATAL_ERROR "${OBJECT} must export one table and have no initialiser, but has: ${exported}")
endif()
