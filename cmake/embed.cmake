# Writes OUTPUT, the source of harness::page_file(), from the folder PAGE and the file D3, if given.
set(body "")

# Joins the files that follow under one name.
function(embed name)
  set(bytes "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} more HEX)
    string(APPEND bytes "${more}")
  endforeach()
  string(LENGTH "${bytes}" digits)
  math(EXPR size "${digits} / 2")
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  string(APPEND body "  if (name == \"${name}\") {\n"
    "    static constexpr char kBytes[] = {${bytes} 0};\n    return {kBytes, ${size}};\n  }\n")
  set(body "${body}" PARENT_SCOPE)
endfunction()

file(GLOB names RELATIVE ${PAGE} ${PAGE}/*)
foreach(name IN LISTS names)
  if(IS_DIRECTORY ${PAGE}/${name})
    file(GLOB scripts ${PAGE}/${name}/*.js)
    embed(${name} ${scripts})
  else()
    embed(${name} ${PAGE}/${name})
  endif()
endforeach()
if(D3)
  embed(d3 ${D3})
endif()
file(WRITE ${OUTPUT} "#include \"harness/html/page_files.h\"\n\n"
  "std::string_view faultline::harness::page_file(std::string_view name) {\n${body}  return {};\n}\n")
