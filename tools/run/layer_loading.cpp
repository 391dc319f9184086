#include "run/layer_loading.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "analysis/error.hpp"
#include "analysis/text.hpp"
#include "run/system.hpp"

namespace frameledger::run {
namespace {

namespace fs = std::filesystem;
using analysis::printable_path;

constexpr std::size_t own_bits = 8 * sizeof(void*);
/// Both widths of the layer, as the loader's filters name them.
constexpr const char* layer_names = "VK_LAYER_FRAMELEDGER_capture_*";

bool lists(const std::string& list, char separator, const std::string& entry) {
  return (separator + list + separator).find(separator + entry + separator) != std::string::npos;
}

void put_first(std::string& list, char separator, const std::string& entry) {
  if (!lists(list, separator, entry)) list = list.empty() ? entry : entry + separator + list;
}

/// As the process was started with it. Empty if it cannot be read.
Environment environment_of(pid_t process) {
  Environment environment;
  std::istringstream entries(read_whole(fmt::format("/proc/{}/environ", process)));
  for (std::string entry; std::getline(entries, entry, '\0');) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string::npos)
      environment[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return environment;
}

std::size_t bits_of(pid_t process) {
  char identity[EI_NIDENT]{};
  std::ifstream(fmt::format("/proc/{}/exe", process), std::ios::binary).read(identity, EI_NIDENT);
  const char width = identity[EI_CLASS];
  return width == ELFCLASS32 ? 32 : width == ELFCLASS64 ? 64 : own_bits;
}

}  // namespace

LayerLoading::LayerLoading() {
  const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
  // The last is for a build tree with a folder for each configuration.
  for (const char* relative : {FRAMELEDGER_DATA_FROM_PROGRAMS, "../share", "../../share"}) {
    data_ = (programs / relative).lexically_normal();
    if (!fs::exists(manifest(own_bits))) continue;
    if (data_.native().find(':') == std::string::npos) return;
    throw analysis::Error(fmt::format(
        "the Vulkan loader cannot search {}, since its name has a colon. Install somewhere else.",
        printable_path(data_)));
  }
  data_ = (programs / FRAMELEDGER_DATA_FROM_PROGRAMS).lexically_normal();
  throw analysis::Error(fmt::format(
      "the layer is missing: there is no {}. Build and install with -DFRAMELEDGER_BUILD_LAYER=ON.",
      printable_path(manifest(own_bits))));
}

fs::path LayerLoading::manifest(std::size_t bits) const {
  return manifest_folder() / fmt::format("frameledger_{}.json", bits);
}

void LayerLoading::add_to(Environment& environment) const {
  // Every version of the loader looks for implicit layers there.
  std::string& folders = environment["XDG_DATA_DIRS"];
  if (folders.empty()) folders = "/usr/local/share:/usr/share";
  put_first(folders, ':', data_);
  // Newer ones look only here, if it is set.
  if (environment.contains("VK_IMPLICIT_LAYER_PATH")) {
    put_first(environment["VK_IMPLICIT_LAYER_PATH"], ':', manifest_folder());
  }
  // The filter that enables outranks the one that disables.
  if (environment.contains("VK_LOADER_LAYERS_DISABLE")) {
    put_first(environment["VK_LOADER_LAYERS_ENABLE"], ',', layer_names);
  }
}

void LayerLoading::inspect(const Member& process) {
  const std::string maps = read_whole(fmt::format("/proc/{}/maps", process.pid));
  const auto has = [&maps](const char* library) { return maps.find(library) != std::string::npos; };
  if (has("/libvulkan.so")) {
    saw_vulkan_ = true;
    if (vulkan_obstacle_.empty()) vulkan_obstacle_ = obstacle_in(process);
  } else if (has("/libGL.so") || has("/libEGL.so") || has("/libGLX.so")) {
    if (environment_of(process.pid)["MESA_LOADER_DRIVER_OVERRIDE"] == "zink") return;
    opengl_obstacle_ = describe_process(process.name, process.pid) +
                       " has loaded OpenGL, which runs on Vulkan only with "
                       "MESA_LOADER_DRIVER_OVERRIDE=zink";
  }
}

std::string LayerLoading::obstacle_in(const Member& process) const {
  const std::string who = describe_process(process.name, process.pid);
  if (const std::size_t bits = bits_of(process.pid); !fs::exists(manifest(bits))) {
    return fmt::format("{} is a {}-bit program, and no {}-bit layer is installed", who, bits, bits);
  }
  Environment environment = environment_of(process.pid);
  if (environment.empty()) return {};
  const std::string switch_name(layer::switch_variable);
  const auto changed = [&who](const std::string& variable, const char* how) {
    return fmt::format("What started {} {} {}, which keeps the layer out", who, how, variable);
  };
  if (environment[switch_name] != "1") return changed(switch_name, "cleared");
  if (environment.contains(switch_name + "_DISABLE")) {
    return changed(switch_name + "_DISABLE", "set");
  }
  if (!environment["VK_LOADER_LAYERS_DISABLE"].empty() &&
      !lists(environment["VK_LOADER_LAYERS_ENABLE"], ',', layer_names)) {
    return fmt::format(
        "What started {} set VK_LOADER_LAYERS_DISABLE. Let it also set "
        "VK_LOADER_LAYERS_ENABLE='{}'",
        who, layer_names);
  }
  if (environment.contains("VK_IMPLICIT_LAYER_PATH") &&
      !lists(environment["VK_IMPLICIT_LAYER_PATH"], ':', manifest_folder())) {
    return fmt::format("What started {} set VK_IMPLICIT_LAYER_PATH. Let it add {}", who,
                       printable_path(manifest_folder()));
  }
  if (!lists(environment["XDG_DATA_DIRS"], ':', data_)) {
    return fmt::format("What started {} took {} out of XDG_DATA_DIRS", who, printable_path(data_));
  }
  return {};
}

}  // namespace frameledger::run
