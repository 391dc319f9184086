// Captures that are drained while they run.
#include "frameledger/stream.hpp"

#include "frameledger/scopes.hpp"
#include "scripted_host.hpp"
#include "support/files.hpp"

namespace {

using Small = Recorder<FakeClock, 8, Scopes<2>>;

struct Streaming : ScriptedHost<Small> {
  ScratchFolder folder;
  std::string path = folder / "capture.tsv";
  std::string partial = path + ".partial";
  std::unique_ptr<Stream<Small>> stream = std::make_unique<Stream<Small>>(recorder);

  void open(Request request = {}) {
    request.warmup_frames = 0;
    REQUIRE(stream->start(path, request, {.build = "abc"}));
    frame(1);
  }
};

std::string from_counters(const std::string& text) { return text.substr(text.find("gpu timing:")); }
std::string rows_of(const std::string& text) { return text.substr(text.find("\n0\t")); }

template <class Host>
void varied_frame(Host& host, unsigned index) {
  host.spend(index);
  host.frame_of([&] {
    if (index > 20) host.recorder.count(host.recorder.add_counter("late"), index);
    host.call(index == 30 ? Call::allocate : Call::present, 100 * ms + index);
  });
}

}  // namespace

TEST_CASE_METHOD(Streaming, "a stream gives the file that a large buffer would") {
  ScriptedHost<Recorder<FakeClock, 200, Scopes<2>>> buffered;
  buffered.start({.frames = 200});
  open({.frames = 200});
  for (unsigned index = 0; !recorder.finished(); ++index) {
    varied_frame(*this, index);
    varied_frame(buffered, index);
    if (index % 8 == 7) REQUIRE(stream->drain());
  }
  CHECK_FALSE(std::filesystem::exists(path));
  stream->note("warning", "a\nb");
  REQUIRE(stream->finish());
  CHECK_FALSE(std::filesystem::exists(partial));
  REQUIRE(write_capture(folder / "buffered.tsv", buffered.recorder));
  CHECK(from_counters(read_file(path)) == from_counters(read_file(folder / "buffered.tsv")));
  CHECK_THAT(read_file(path), contains("# build: abc\n# warning: a\\nb\n"));
}

TEST_CASE_METHOD(Streaming, "a slow reader costs counted drops, and leaves no hole") {
  open();
  frames(13, 10);
  REQUIRE(stream->drain());
  frame(20);
  REQUIRE(stream->finish());
  CHECK_THAT(read_file(path),
             contains("# frames=9 elapsed_ns=100 capacity_reached=0 api_failures=0 "
                      "overrun_frames=5 dropped_frames=5\n"));
  CHECK_THAT(read_file(path), contains("\n8\t20\t0\t0\t20\t0\t0\t0\t0\t0\t0\t130\t5\n"));
}

TEST_CASE_METHOD(Streaming, "a partial file cut or damaged at any byte gives only right rows") {
  open();
  for (unsigned index = 0; index < 12; ++index) {
    varied_frame(*this, index);
    if (index % 4 == 3) REQUIRE(stream->drain());
  }
  const std::string bytes = read_file(partial);
  REQUIRE(stream->finish());
  const std::string whole = read_file(path);
  CHECK_THAT(whole, !contains("incomplete"));

  std::size_t longest = 0;
  for (std::size_t size = 0; size <= bytes.size(); ++size) {
    std::string damaged = bytes;
    if (size < bytes.size()) damaged[size] ^= 4;
    for (const std::string& variant : {bytes.substr(0, size), damaged}) {
      write_file(partial, variant);
      std::string text;
      if (!render_partial([&](std::string_view piece) { text += piece; }, partial)) continue;
      REQUIRE_THAT(text, contains(" incomplete=1"));
      REQUIRE(rows_of(whole).starts_with(rows_of(text)));
      longest = std::max(longest, rows_of(text).size());
    }
  }
  CHECK(longest == rows_of(whole).size());
}

TEST_CASE_METHOD(Streaming, "a partial file that cannot be read gives its error and no text") {
  std::string text;
  const auto put = [&text](std::string_view piece) { text += piece; };
  CHECK(render_partial(put, partial).system_error == ENOENT);

  const auto chunk = std::make_unique<detail::ChunkWriter>();
  chunk->row({}, {});
  chunk->number(99);  // no kind of record, under a sound checksum
  write_file(partial, std::string(detail::partial_magic).append(chunk->take()));
  CHECK(render_partial(put, partial).error == Error::bad_partial);
  CHECK(text.empty());
}

TEST_CASE_METHOD(Streaming, "a new stream loses neither an earlier capture nor a killed one") {
  write_file(path, "earlier");
  write_file(partial, "killed");
  REQUIRE(stream->start(path));
  CHECK(stream->finish().error == Error::no_frames);
  CHECK(read_file(path) == "earlier");
  CHECK(read_file(partial + ".1") == "killed");
  CHECK_FALSE(std::filesystem::exists(partial));
}

TEST_CASE_METHOD(Streaming, "a stream that cannot start says why, and starts no capture") {
  CHECK(stream->drain().error == Error::not_started);
  CHECK(stream->finish().error == Error::not_started);
  CHECK(stream->start(path, {.seconds = 0}).error == Error::bad_seconds);
  CHECK(stream->start(folder / "no/such/folder.tsv").error == Error::cannot_open);
  CHECK(stream->start(folder.path()).error == Error::not_a_file);
  CHECK_FALSE(recorder.running());
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE_METHOD(Streaming, "a stream that cannot be moved into place can be finished later") {
  open();
  frames(3, 10);
  std::filesystem::create_directory(path);
  CHECK(stream->finish().error == Error::not_a_file);
  std::filesystem::remove(path);
  REQUIRE(stream->finish());
  CHECK_THAT(read_file(path),
             contains("# frames=3 elapsed_ns=30 capacity_reached=0 api_failures=0\n"));
}

TEST_CASE_METHOD(Streaming, "a stream takes no row of a later capture, and does not stop it") {
  open();
  frames(3, 10);
  REQUIRE(stream->drain());
  start();
  frames(5, 20);
  CHECK(stream->drain().error == Error::recorder_restarted);
  CHECK(stream->finish().error == Error::recorder_restarted);
  CHECK(recorder.running());
  CHECK(recorder.row_count() == 5);
  REQUIRE(finish_partial(partial, path));
  CHECK_THAT(read_file(path), contains("# frames=3 elapsed_ns=30 "));
  CHECK_THAT(read_file(path), contains(" incomplete=1"));
}

TEST_CASE_METHOD(Streaming, "a second start loses nothing of the first capture") {
  open();
  frames(3, 10);
  CHECK(stream->start(folder / "no/such/folder.tsv").error == Error::cannot_open);
  frames(2, 10);
  open();
  frame(20);
  REQUIRE(stream->finish());
  CHECK_THAT(read_file(path), contains("# frames=1 elapsed_ns=20 "));
  REQUIRE(finish_partial(partial + ".1", path));
  CHECK_THAT(read_file(path), contains("# frames=5 elapsed_ns=50 "));
}

TEST_CASE_METHOD(Streaming, "a stream never takes or finishes the file of another") {
  Streaming other;
  REQUIRE(other.stream->start(path, {.warmup_frames = 0}));
  other.frames(2, 7);
  REQUIRE(other.stream->finish());

  open();
  frames(3, 10);
  REQUIRE(stream->drain());
  CHECK_FALSE(other.stream->start(path));
  CHECK_FALSE(other.stream->open(path, EarlierPartial::refuse));
#if defined(_WIN32)  // which refuses the open file without saying who has it
  CHECK(other.stream->finish().error == Error::cannot_open);
#else
  CHECK(other.stream->finish().error == Error::path_in_use);
#endif
  REQUIRE(stream->finish());
  CHECK_THAT(read_file(path),
             contains("# frames=3 elapsed_ns=30 capacity_reached=0 api_failures=0\n"));
}

TEST_CASE_METHOD(Streaming, "a column's name is whole up to the limit, and cut once past it") {
  const std::string longest(max_label_bytes, 'a');
  const std::string too_long = longest + "b";
  open();
  frame_of([&] {
    recorder.count(recorder.add_counter(longest));
    recorder.count(recorder.add_counter(too_long));
  });
  REQUIRE(stream->finish());
  Labels<1> labels{};
  const std::string as_label(labels[labels.intern(too_long)]);
  CHECK_THAT(read_file(path), contains("\tcounter_" + longest + "\tcounter_" + as_label + "\n"));
}
