find_package(protobuf CONFIG REQUIRED)
kontor_layer(engine PUBLIC kontor_plan kontor_files PRIVATE
  Arrow::arrow_shared duckdb::duckdb ICU::uc nlohmann_json::nlohmann_json Parquet::parquet_shared
  protobuf::libprotobuf ${CMAKE_DL_LIBS})

# Spark's messages are built from their descriptors when a cluster is first used. Generated classes
# would take minutes to compile, and would register themselves at every start.
set(protocol ${PROJECT_SOURCE_DIR}/.toolchain/spark-protocol-4.1.2)
set(descriptors ${CMAKE_CURRENT_BINARY_DIR}/spark_protocol)
execute_process(COMMAND ${CMAKE_PREFIX_PATH}/bin/protoc --include_imports --proto_path=${protocol}
  --descriptor_set_out=${descriptors}.bin
  spark/connect/base.proto google/rpc/status.proto google/rpc/error_details.proto
  COMMAND_ERROR_IS_FATAL ANY)
file(READ ${descriptors}.bin bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
file(CONFIGURE OUTPUT ${descriptors}.inc CONTENT "${bytes}")
set_source_files_properties(spark/messages.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

file(REAL_PATH ${CMAKE_PREFIX_PATH}/lib/libgrpc.so grpc_library)
string(REGEX MATCH "libgrpc\\.so\\.[0-9]+" grpc_library ${grpc_library})
set_source_files_properties(spark/channel.cpp PROPERTIES
  COMPILE_DEFINITIONS KONTOR_GRPC_LIBRARY="${grpc_library}")
