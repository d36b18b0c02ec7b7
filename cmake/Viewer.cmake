# Turns the viewer, and the source that it quotes, into one more generated file of `glass`.
set(viewer_text ${TENSORGLASS_GENERATED}/glass/viewer/PageText.cpp)
set(patterns frontend/glass/viewer/* docs/book/*.md docs/book/figures/*.svg)
foreach(folder c10 aten autograd frontend/torch/data)
  list(APPEND patterns ${folder}/*.h ${folder}/*.cpp ${folder}/*.yaml)
endforeach()
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE viewer_inputs CONFIGURE_DEPENDS ${patterns})

add_custom_command(
  OUTPUT ${viewer_text}
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/viewer_page.py ${viewer_text}
          --generated ${TENSORGLASS_GENERATED}
  DEPENDS ${PROJECT_SOURCE_DIR}/tools/viewer_page.py ${viewer_inputs}
          ${PROJECT_BINARY_DIR}/codegen.stamp
  COMMENT "Joining the viewer"
  VERBATIM)
set_source_files_properties(${viewer_text} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set(TENSORGLASS_GENERATED_GLASS ${viewer_text})
