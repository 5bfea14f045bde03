#pragma once

#include <weir/connector.hpp>

#include "connection.hpp"

namespace adbc {

// What differs between databases.
struct Product {
  kit::SqlDialect dialect;
  // Only this process has it open.
  bool is_embedded = false;
  // Rows must go by way of a temporary table, as the driver matches neither names nor types.
  bool stages = false;
  // Spells a type in CREATE TABLE. With none, the driver makes tables.
  std::string (*declare)(weir::Type) = nullptr;
};

std::unique_ptr<weir::Session> open_session(weir::Context context, std::shared_ptr<Database> database,
                                            const Product& product, uint32_t flags);

}  // namespace adbc
