find_package(ICU REQUIRED COMPONENTS i18n uc)
add_builtin_plugin(collation PACKAGE collation SOURCES linguistic.cpp LIBRARIES Weir::kit ICU::i18n ICU::uc)
