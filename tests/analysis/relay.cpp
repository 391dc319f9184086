#include "analysis/read/relay.hpp"

#include <istream>
#include <stdexcept>

#include "support/catch.hpp"

using namespace frameledger::analysis;

TEST_CASE("a relay passes on all its text, and then its writer's failure") {
  Relay relay([](const Sink& put) {
    for (int i = 0; i < 1000; ++i) put(std::to_string(i) + "\n");
    throw std::runtime_error("no more");
  });
  std::istream text(&relay);
  text.exceptions(std::ios::badbit);
  std::string line;
  for (int i = 0; i < 1000; ++i) {
    std::getline(text, line);
    REQUIRE(line == std::to_string(i));
  }
  CHECK_THROWS_WITH(std::getline(text, line), "no more");
}

TEST_CASE("a relay's writer keeps little ahead, and stops when the reader does") {
  int pieces = 0;
  {
    Relay relay([&pieces](const Sink& put) {
      for (; pieces < 1'000'000; ++pieces) put("x");
    });
    CHECK(relay.sbumpc() == 'x');
  }
  CHECK(pieces < 100);
}
