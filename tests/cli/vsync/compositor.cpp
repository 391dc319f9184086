// grid-compositor SOCKET HZ: a Wayland compositor for one window, which draws nothing. It takes the
// window's latest buffer on an exact grid of refreshes, and prints the number of each refresh that
// had a new one.
#include <sys/timerfd.h>
#include <unistd.h>
#include <wayland-server.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "xdg_shell.h"

namespace {

/// A resource that the client may destroy at any time.
class Watched {
 public:
  Watched() { wl_list_init(&listener_.link); }
  wl_resource* get() const { return resource_; }
  void set(wl_resource* resource) {
    wl_list_remove(&listener_.link);
    wl_list_init(&listener_.link);
    resource_ = resource;
    if (resource != nullptr) wl_resource_add_destroy_listener(resource, &listener_);
  }
  void take(Watched& other) {
    set(other.get());
    other.set(nullptr);
  }

 private:
  wl_listener listener_{
      {}, [](wl_listener* self, void*) { reinterpret_cast<Watched*>(self)->set(nullptr); }};
  wl_resource* resource_ = nullptr;
};

struct Window {
  Watched attached, committed, shown;
  Watched shell_surface, toplevel;
  std::vector<wl_resource*> callbacks_asked, callbacks_due;
  bool is_configured = false;
} window;

void release(Watched& buffer) {
  if (buffer.get() != nullptr) wl_buffer_send_release(buffer.get());
}

void commit(wl_client*, wl_resource*) {
  if (window.toplevel.get() != nullptr && !std::exchange(window.is_configured, true)) {
    wl_array no_states{};
    xdg_toplevel_send_configure(window.toplevel.get(), 0, 0, &no_states);
    xdg_surface_send_configure(window.shell_surface.get(), 1);
  }
  if (window.attached.get() != nullptr) {
    release(window.committed);
    window.committed.take(window.attached);
  }
  for (wl_resource* callback : std::exchange(window.callbacks_asked, {})) {
    window.callbacks_due.push_back(callback);
  }
}

int refresh(int timer, std::uint32_t, void*) {
  static std::uint64_t number = 0;
  std::uint64_t passed = 0;
  if (read(timer, &passed, sizeof passed) != sizeof passed) return 0;
  number += passed;
  if (window.committed.get() != nullptr) {
    release(window.shown);
    window.shown.take(window.committed);
    std::printf("%" PRIu64 "\n", number);
    std::fflush(stdout);
  }
  for (wl_resource* callback : std::exchange(window.callbacks_due, {})) {
    wl_callback_send_done(callback, 0);
    wl_resource_destroy(callback);
  }
  return 0;
}

constexpr auto ignore = [](auto...) {};
constexpr auto destroy = [](wl_client*, wl_resource* resource) { wl_resource_destroy(resource); };

wl_resource* create(wl_client* client, const wl_interface& kind, std::uint32_t id,
                    const void* requests, wl_resource_destroy_func_t gone = nullptr) {
  wl_resource* resource = wl_resource_create(client, &kind, kind.version, id);
  wl_resource_set_implementation(resource, requests, nullptr, gone);
  return resource;
}

void ask_for_callback(wl_client* client, wl_resource*, std::uint32_t id) {
  window.callbacks_asked.push_back(
      create(client, wl_callback_interface, id, nullptr, [](wl_resource* callback) {
        std::erase(window.callbacks_asked, callback);
        std::erase(window.callbacks_due, callback);
      }));
}

const struct wl_surface_interface surface_requests = {
    .destroy = destroy,
    .attach = [](wl_client*, wl_resource*, wl_resource* buffer, std::int32_t,
                 std::int32_t) { window.attached.set(buffer); },
    .damage = ignore,
    .frame = ask_for_callback,
    .commit = commit,
    .damage_buffer = ignore};

const struct wl_compositor_interface compositor_requests = {
    .create_surface = [](wl_client* client, wl_resource*, std::uint32_t id) {
      create(client, wl_surface_interface, id, &surface_requests);
    }};

const struct xdg_toplevel_interface toplevel_requests = {
    .destroy = destroy, .set_title = ignore, .set_app_id = ignore};

const struct xdg_surface_interface shell_surface_requests = {
    .destroy = destroy,
    .get_toplevel =
        [](wl_client* client, wl_resource*, std::uint32_t id) {
          window.toplevel.set(create(client, xdg_toplevel_interface, id, &toplevel_requests));
        },
    .ack_configure = ignore};

const struct xdg_wm_base_interface shell_requests = {
    .destroy = destroy,
    .get_xdg_surface = [](wl_client* client, wl_resource*, std::uint32_t id, wl_resource*) {
      window.shell_surface.set(create(client, xdg_surface_interface, id, &shell_surface_requests));
    }};

template <const wl_interface& Kind, const auto& Requests>
void offer(wl_display* display, int version) {
  wl_global_create(display, &Kind, version, nullptr,
                   [](wl_client* client, void*, std::uint32_t, std::uint32_t id) {
                     create(client, Kind, id, &Requests);
                   });
}

}  // namespace

int main(int argc, char** argv) {
  wl_display* display = wl_display_create();
  if (argc != 3 || wl_display_init_shm(display) != 0) return 2;
  offer<wl_compositor_interface, compositor_requests>(display, 4);
  offer<xdg_wm_base_interface, shell_requests>(display, 1);
  const timespec period{0, static_cast<long>(1e9 / std::atof(argv[2]))};
  const itimerspec grid{period, period};
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  timerfd_settime(timer, 0, &grid, nullptr);
  wl_event_loop_add_fd(wl_display_get_event_loop(display), timer, WL_EVENT_READABLE, refresh,
                       nullptr);
  if (wl_display_add_socket(display, argv[1]) != 0) return 1;
  wl_display_run(display);
}
