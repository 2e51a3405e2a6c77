kontor_layer(engine PUBLIC kontor_plan kontor_files PRIVATE duckdb::duckdb ICU::uc)
