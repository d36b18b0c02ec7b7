# Runs codegen/, and writes the headers that give our files their libtorch paths.
set(TENSORGLASS_GENERATED ${PROJECT_BINARY_DIR}/generated)

set(TENSORGLASS_GENERATED_ATEN
    ATen/Functions.cpp ATen/Operators_0.cpp ATen/Operators_1.cpp ATen/RegisterSchemas.cpp
    ATen/RegisterKernels.cpp
    ATen/core/TensorBody.h ATen/Functions.h ATen/Operators.h ATen/NativeFunctions.h)
set(TENSORGLASS_GENERATED_AUTOGRAD
    autograd/VariableType_0.cpp autograd/VariableType_1.cpp autograd/VariableType_2.cpp
    autograd/VariableType_3.cpp)
set(TENSORGLASS_GENERATED_FRONTEND
    torch/csrc/autograd/generated/variable_factories.cpp
    torch/csrc/autograd/generated/variable_factories.h)
foreach(layer ATEN AUTOGRAD FRONTEND)
  list(TRANSFORM TENSORGLASS_GENERATED_${layer} PREPEND ${TENSORGLASS_GENERATED}/)
endforeach()

# The generator leaves unchanged files alone, so the stamp is what records that it has run.
file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/codegen/*.py)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/codegen.stamp
  BYPRODUCTS ${TENSORGLASS_GENERATED_ATEN} ${TENSORGLASS_GENERATED_AUTOGRAD}
             ${TENSORGLASS_GENERATED_FRONTEND} ${TENSORGLASS_GENERATED}/python/Bindings.cpp
             ${TENSORGLASS_GENERATED}/python/_operators.pyi
  COMMAND Python3::Interpreter -B -m codegen --source ${PROJECT_SOURCE_DIR}
          --output ${TENSORGLASS_GENERATED}
  COMMAND ${CMAKE_COMMAND} -E touch ${PROJECT_BINARY_DIR}/codegen.stamp
  DEPENDS ${generator_sources}
          ${PROJECT_SOURCE_DIR}/aten/ATen/native/native_functions.yaml
          ${PROJECT_SOURCE_DIR}/aten/ATen/templates/TensorBody.h
          ${PROJECT_SOURCE_DIR}/autograd/derivatives.yaml
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Generating operators"
  VERBATIM)
add_custom_target(tensorglass_codegen DEPENDS ${PROJECT_BINARY_DIR}/codegen.stamp)

set(aliases_file ${CMAKE_CURRENT_LIST_DIR}/header-aliases.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${aliases_file})
file(STRINGS ${aliases_file} aliases REGEX "^[^#]")
foreach(row IN LISTS aliases)
  separate_arguments(row)
  list(POP_FRONT row header)
  foreach(alias IN LISTS row)
    file(CONFIGURE OUTPUT ${TENSORGLASS_GENERATED}/${alias} CONTENT
         "// The path that libtorch has for this header.\n#pragma once\n#include <${header}>\n")
  endforeach()
endforeach()
