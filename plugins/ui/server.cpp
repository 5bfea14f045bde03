#include "server.hpp"

#include <weir/error.hpp>

#include "assets.hpp"
#include "catalog.hpp"
#include "guard.hpp"
#include "system.hpp"

#include <httplib.h>

namespace ui {

namespace {

using httplib::Request;
using httplib::Response;
using weir::Error;

constexpr const char* loopback = "127.0.0.1";
constexpr size_t most_request_bytes = size_t{64} << 10;

enum Status : uint16_t { bad_request = 400, forbidden = 403, not_found = 404 };

void send_json(Response& response, const Json& body) {
  // A tap's file may be cut within a character.
  response.set_content(body.dump(-1, ' ', false, Json::error_handler_t::replace),
                       "application/json; charset=utf-8");
}

template <class Answer>
httplib::Server::Handler as_json(Answer answer) {
  return [answer](const Request& request, Response& response) {
    try {
      send_json(response, answer(request));
    } catch (const std::exception& error) {
      response.status = bad_request;
      send_json(response, {{"error", error.what()}});
    }
  };
}

void protect(httplib::Server& server, const Guard& guard) {
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
       {"Cache-Control", "no-store"},
       {"Cross-Origin-Opener-Policy", "same-origin"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"}});
  server.set_payload_max_length(most_request_bytes);
  // Or the unread body of a refused request would be read as the next one.
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  server.set_pre_routing_handler([&guard](const Request& request, Response& response) {
    Visit visit{request.path, request.get_header_value("Host"), std::nullopt, request.method == "GET"};
    if (request.has_header("Origin")) visit.origin = request.get_header_value("Origin");
    const std::optional<std::string> objection = guard.objection_to(visit);
    if (!objection) return httplib::Server::HandlerResponse::Unhandled;
    response.status = forbidden;
    response.set_content(*objection + "\n", "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
}

void route_page(httplib::Server& server, const std::string& root) {
  server.Get(root + "([a-z_.]{0,40})", [](const Request& request, Response& response) {
    const std::string name = request.matches[1];
    if (const std::optional<Asset> asset = find_asset(name.empty() ? "index.html" : name)) {
      response.set_content(asset->bytes.data(), asset->bytes.size(), asset->media_type);
    } else {
      response.status = not_found;
    }
  });
}

void route_api(httplib::Server& server, const std::string& root, const Site& site, const Catalog& catalog) {
  // A package is named by its place in the list, and an id cannot start as an option does.
  const std::string one_package = root + "api/packages/([0-9]{1,6})";
  const std::string one_execution = one_package + "/executions/([0-9A-Za-z][-0-9A-Za-z]{0,63})";
  const auto of_package = [&site](auto answer) {
    return as_json([&site, answer](const Request& request) -> Json {
      const size_t index = std::stoul(request.matches[1]);
      if (index >= site.packages.size()) throw Error("there is no such package");
      return answer(site.packages[index], request);
    });
  };

  server.Get(root + "api/packages", as_json([&site](const Request&) {
               Json labels = Json::array();
               for (const Package& package : site.packages) labels.push_back(package.label);
               return labels;
             }));
  server.Get(one_package + "/version",
             of_package([](const Package& package, const Request&) { return package.version(); }));
  server.Get(one_package + "/graph", of_package([&catalog](const Package& package, const Request&) {
               return catalog.graph(package);
             }));
  server.Get(one_package + "/executions", of_package([&catalog](const Package& package, const Request&) {
               return catalog.executions(package);
             }));
  server.Post(one_package + "/executions",
              of_package([&catalog](const Package& package, const Request& request) {
                return catalog.start(package, Json::parse(request.body).at("taps"));
              }));
  server.Get(one_execution, of_package([&catalog](const Package& package, const Request& request) {
               return catalog.execution(package, request.matches[2]);
             }));
  server.Post(one_execution + "/stop", of_package([&catalog](const Package& package, const Request& request) {
                catalog.stop(package, request.matches[2]);
                return nullptr;
              }));
  server.Post(one_execution + "/taps", of_package([&catalog](const Package& package, const Request& request) {
                catalog.add_tap(package, request.matches[2], Json::parse(request.body));
                return nullptr;
              }));
  server.Get(one_execution + "/taps/([0-9]{1,6})",
             of_package([&catalog](const Package& package, const Request& request) {
               return catalog.tapped_rows(package, request.matches[2], std::stoul(request.matches[3]));
             }));
}

int bind_loopback(httplib::Server& server, int port) {
  server.set_socket_options(allow_rebinding);
  if (port == 0) {
    port = server.bind_to_any_port(loopback);
    if (port > 0) return port;
    throw Error("cannot listen on {}", loopback);
  }
  if (server.bind_to_port(loopback, port)) return port;
  throw Error("cannot listen on port {}", port).hint("it may be in use; leave out --port to take a free one");
}

}  // namespace

void serve(const Site& site, const std::function<void(const std::string& url)>& announce) {
  hold_interrupts();
  Program program;
  const Catalog catalog(program, site.tap_folder);
  httplib::Server server;
  const Guard guard{bind_loopback(server, site.port), random_name()};
  protect(server, guard);
  route_page(server, guard.root());
  route_api(server, guard.root(), site, catalog);
  announce(weir::format("http://{}:{}{}", loopback, guard.port, guard.root()));

  std::atomic<bool> has_ended = false;
  const std::jthread listener([&] {
    server.listen_after_bind();
    has_ended = true;
  });
  wait_for_interrupt();
  program.cancel_all();
  // A stop is lost if it comes before the listening has begun.
  while (!server.is_running() && !has_ended) std::this_thread::yield();
  server.stop();
}

}  // namespace ui
