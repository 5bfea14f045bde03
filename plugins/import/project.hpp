// Packages, with the parameters and connections that they share.
#pragma once

#include "xml.hpp"

namespace ssis {

struct Project {
  struct Package {
    std::string file;  // its name alone
    Element root;
    std::optional<Error> refusal{};
    bool is_configured = false;  // its configuration files have been applied
    Texts unused_settings{};
  };

  std::string folder;
  Element parameters;
  std::vector<Element> connections;
  std::vector<Package> packages;
  Texts missing;  // files that it lists

  const Package* find(std::string_view file) const;
};

// A .dtproj or .ispac; or a .dtsx, which comes first, with what it needs of the files beside it.
Project read_project(const std::string& path);

Element read_xml(const std::string& path);

// The file that a task calls, if it is an Execute Package task that names one.
std::string package_called_by(const Project& project, const Element& package, const Element& task);

// By its id or name, or null.
const Element* find_connection(const Project& project, const Element& package, std::string_view reference);

}  // namespace ssis
