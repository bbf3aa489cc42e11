# Writes the commit of the folder `source` into the C header `header`. Run it with `cmake -P`.
# A header that is already right is left alone, so that nothing is compiled again.

# Naming .git keeps git from answering for a repository that an unpacked archive merely lies in.
execute_process(COMMAND git --git-dir=${source}/.git rev-parse --verify --short=12 HEAD
  RESULT_VARIABLE failed OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(failed)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${header} CONTENT "#define HALOGRAPH_COMMIT \"${commit}\"\n")
