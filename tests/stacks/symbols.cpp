// Addresses in this process are given their functions, files and lines.
#include "run/stacks/symbols.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "layer/harness.hpp"

namespace {

using namespace frameledger::run;
namespace fs = std::filesystem;

std::string library(const std::string& build) {
  return BUILD_FOLDER "/lib/libinlining-" + build + ".so";
}

class Loaded {
 public:
  explicit Loaded(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW), dlclose) {
    REQUIRE(handle_ != nullptr);
  }
  std::uint64_t address() const {
    return reinterpret_cast<std::uint64_t (*)()>(dlsym(handle_.get(), "entry"))();
  }

 private:
  std::unique_ptr<void, int (*)(void*)> handle_;
};

class Namer {
 public:
  void look() {
    if (modules_.follow(std::make_shared<MemoryMap>(read_whole("/proc/self/maps")))) {
      symbols_.forget_unloaded();
    }
  }
  std::vector<SourcePlace> places_at(std::uint64_t address) {
    look();
    return places_as_last_seen(address);
  }
  std::vector<SourcePlace> places_as_last_seen(std::uint64_t address) {
    return symbols_.places_at(address);
  }

 private:
  Modules modules_{getpid()};
  Symbols symbols_{modules_};
};

}  // namespace

TEST_CASE("inlined calls have their whole names and their lines, however they were built") {
  const std::string build = GENERATE("plain", "split", "stripped", "whole");
  INFO(build);
  const std::vector<SourcePlace> places = Namer().places_at(Loaded(library(build)).address());
  REQUIRE(places.size() == 2);
  CHECK(places[0].function.name == "game::load_" + build);
  CHECK(places[0].line == 19);
  CHECK(places[1].function.name == "game::(anonymous namespace)::Decoder::step");
  CHECK(places[1].line == 14);
  for (const SourcePlace& place : places) {
    CHECK(place.function.file.ends_with("inlining_library.cpp"));
  }
}

TEST_CASE("code keeps its names when a build replaces its file") {
  const ScratchFolder folder;
  fs::copy_file(library("plain"), folder / "game.so");
  const Loaded loaded(folder / "game.so");
  Namer namer;
  namer.look();
  fs::remove(folder / "game.so");
  fs::copy_file(library("rebuilt"), folder / "game.so");
  const SourceFunction function = namer.places_at(loaded.address()).front().function;
  CHECK(function.name == "game::load_plain");
  CHECK(function.library == "game.so");
  // One who comes too late must not take the new file's names.
  CHECK(Namer().places_at(loaded.address()).front().function.name.empty());
}

TEST_CASE("a library that is built anew and reloaded has its new names") {
  const bool is_written_over = GENERATE(false, true);
  const ScratchFolder folder;
  Namer namer;
  for (const std::string build : {"plain", "rebuilt"}) {
    if (!is_written_over) fs::remove(folder / "game.so");
    fs::copy_file(library(build), folder / "game.so", fs::copy_options::overwrite_existing);
    const Loaded loaded(folder / "game.so");
    CHECK(namer.places_at(loaded.address()).front().function.name == "game::load_" + build);
  }
}

TEST_CASE("a library may be cut short at any moment, as when the next build is copied over it") {
  const bool was_read = GENERATE(false, true);
  const ScratchFolder folder;
  fs::copy_file(library("plain"), folder / "game.so");
  Namer namer;
  std::uint64_t address = 0;
  {
    const Loaded loaded(folder / "game.so");
    address = loaded.address();
    namer.look();
    if (was_read) namer.places_at(address);
  }
  fs::resize_file(folder / "game.so", 0);
  CHECK(namer.places_as_last_seen(address).front().function.name ==
        (was_read ? "game::load_plain" : ""));
}

TEST_CASE("a separate file of debug information, or of symbols alone, may be cut short too") {
  const std::string build = GENERATE("stripped", "symbols");
  INFO(build);
  const ScratchFolder folder;
  const fs::path debug_file = folder / ("libinlining-" + build + ".so.debug");
  fs::copy_file(library(build), folder / "game.so");
  fs::copy_file(library(build) + ".debug", debug_file);
  const Loaded loaded(folder / "game.so");
  Namer namer;
  namer.places_at(loaded.address());
  fs::resize_file(debug_file, 0);
  const std::vector<SourcePlace> places = namer.places_at(loaded.address());
  CHECK(places.front().function.name == "game::load_" + build);
  CHECK(places.back().line == (build == "stripped" ? 14 : 0));
}

TEST_CASE("a .dwo file does not stay mapped") {
  Namer namer;
  REQUIRE(namer.places_at(Loaded(library("split")).address()).size() == 2);
  CHECK_THAT(read_whole("/proc/self/maps"), !contains(".dwo"));
}

TEST_CASE("a debug file that libdw has unpacked in memory is left there, with its neighbours") {
  struct alignas(4096) Page : std::array<char, 4096> {};
  const auto on_heap = std::make_unique<Page>();
  Page& page = *on_heap;
  page.fill('x');
  Elf64_Ehdr header{};
  std::memcpy(&header, read_whole(library("plain")).data(), EI_NIDENT);
  std::memcpy(page.data(), &header, sizeof header);
  Modules modules(getpid());
  const Loaded loaded(library("plain"));
  modules.follow(std::make_shared<MemoryMap>(read_whole("/proc/self/maps")));
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(page.data(), sizeof header), elf_end);
  REQUIRE(elf != nullptr);
  keep_debug_file(modules.find(loaded.address())->handle, elf.get());
  CHECK(page.back() == 'x');
}

TEST_CASE("a symbol becomes the name that a programmer would write") {
  static const std::string long_type(99, 'T');
  const auto [symbol, name] = GENERATE(table<std::string, std::string>({
      {"load_level", "load_level"},
      {"load_level.constprop.0", "load_level"},
      {"memcpy@@GLIBC_2.14", "memcpy"},
      {"_ZN4game5Level4loadEPKc.cold", "game::Level::load"},
      {"_ZNK4game5Level4sizeEv", "game::Level::size"},
      {"_ZN12_GLOBAL__N_14stepEv", "(anonymous namespace)::step"},
      {"_Z4sortIiESt4pairIT_jEPS1_", "sort<int>"},
      {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"},
      {"_ZN3VecltERKS_", "Vec::operator<"},
      {"_Znwm", "operator new"},
      {"_Z", "_Z"},
      {"step.part.0.lto_priv.1", "step"},
      {"step.llvm.4711", "step"},
      {"level.Level.load", "level.Level.load"},
      {"main.update.cold", "main.update"},
      {"_ZN5TableI99" + long_type + "E4findEi", "Table<...>::find"},
      {"_ZN5TableI99" + long_type + "EltEi", "Table<...>::operator<"},
      {"_ZN5TableI99" + long_type + "EptEv", "Table<...>::operator->"},
  }));
  CHECK(frameledger::run::function_name(symbol) == name);
}
