find_package(Arrow REQUIRED)
find_package(CLI11 REQUIRED)
find_package(EXPAT REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(indicators REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Parquet REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(simdutf REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
# Its CMake package would also need the headers of all that it was built with.
find_library(orc_library orc REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)

# DuckDB's makers publish its headers and its library as two npm packages, from one source commit.
# The Makefile downloads them.
include(FetchContent)
set(downloads ${PROJECT_SOURCE_DIR}/.toolchain/downloads)
FetchContent_Declare(duckdb_headers
  URL ${downloads}/duckdb-1.4.4.tgz
  URL_HASH SHA256=5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed)
FetchContent_Declare(duckdb_library
  URL ${downloads}/duckdb-node-bindings-linux-x64-1.4.4-r.4.tgz
  URL_HASH SHA256=732fac4dc6b8f198870b9c4bb6ddf13544466daca00ad28ba2f1d80de5d7aa4b)
FetchContent_MakeAvailable(duckdb_headers duckdb_library)

add_library(duckdb::duckdb SHARED IMPORTED)
set_target_properties(duckdb::duckdb PROPERTIES
  IMPORTED_LOCATION ${duckdb_library_SOURCE_DIR}/libduckdb.so
  INTERFACE_INCLUDE_DIRECTORIES ${duckdb_headers_SOURCE_DIR}/src/duckdb/src/include)
