// Masks secrets in the spellings that HTTP gives them, which the log would not recognise.
#pragma once

#include "call.hpp"

namespace network {

// For a URL or the start of a reply, which may quote the request.
std::string masked(const weir::Context& context, const Login& login, std::string text);

}  // namespace network
