// For a command that reads its arguments with CLI11, which its plugin links.
#pragma once

#include <weir/abi/host.h>
#include <weir/error.hpp>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <iostream>

namespace weir::kit {

// Returns false if only help was asked for.
inline bool parse_arguments(CLI::App& app, const std::vector<std::string>& arguments) {
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    return true;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw Error("{}", error.what()).hint("see {} --help", app.get_name());
    app.exit(error);
    return false;
  }
}

inline void add_package_options(CLI::App& app, std::vector<std::string>& parameters,
                                std::string& environment) {
  app.add_option("-p,--parameter", parameters, "Sets a parameter; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  app.add_option("--env", environment, "Replaces parameters and connections of the same name")
      ->type_name("FILE");
}

// Returns the exit code of success.
inline uint32_t print_result(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw Error("cannot write to standard output");
  return WEIR_SUCCEEDED;
}

}  // namespace weir::kit
