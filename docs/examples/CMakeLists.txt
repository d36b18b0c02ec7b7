add_executable(fashion_mlp fashion_mlp.cpp)
target_link_libraries(fashion_mlp PRIVATE TensorGlass::tensorglass)
target_compile_options(fashion_mlp PRIVATE -Wall -Wextra)
if(TARGET TensorGlass::tensorglass_cuda)
  target_link_libraries(fashion_mlp PRIVATE TensorGlass::tensorglass_cuda)
endif()

foreach(model resnet gpt2)
  add_executable(${model} ${model}.cpp)
  target_link_libraries(${model} PRIVATE TensorGlass::tensorglass)
  target_compile_options(${model} PRIVATE -Wall -Wextra)
endforeach()

if(TENSORGLASS_TESTS)
  add_test(NAME Demo.ReachesEightyFivePercent COMMAND fashion_mlp --trace step.html)
  set_tests_properties(Demo.ReachesEightyFivePercent PROPERTIES
    ENVIRONMENT OMP_NUM_THREADS=1  # On a busy machine, threads spend their time waiting.
    PASS_REGULAR_EXPRESSION "run node AddmmBackward0.*Test accuracy: (8[5-9]|9[0-9])\\..*open step.html")
  add_test(NAME Demo.TrainsOnSim COMMAND fashion_mlp --device sim --batches 50)
  set_tests_properties(Demo.TrainsOnSim PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1
    PASS_REGULAR_EXPRESSION "Test accuracy: [6-9][0-9]\\..* on sim:0")
  add_test(NAME Demo.FailsWithoutItsData COMMAND fashion_mlp ${CMAKE_CURRENT_BINARY_DIR}/missing)
  set_tests_properties(Demo.FailsWithoutItsData PROPERTIES WILL_FAIL ON)
endif()
