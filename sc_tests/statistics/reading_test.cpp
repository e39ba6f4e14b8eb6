// report.json, read back.
#include <sstream>

#include "warpline/report/json_reader.h"
#include "warpline/report/writers.h"
#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Reading : public ShellTest {
 protected:
  [[nodiscard]] std::string written_again(const std::string& path) const {
    std::ostringstream text;
    write_json(read_report(folder.path() / path), text);
    return text.str();
  }

  [[nodiscard]] std::string complaint(const std::string& text) const {
    folder.write("bad.json", text);
    try {
      read_report(folder.path() / "bad.json");
    } catch (const std::exception& error) {
      return error.what();
    }
    return "none";
  }
};

TEST_F(Reading, ARecordIsWrittenAgainAsItWas) {
  folder.write("own.xml", "<global><metric name=Mine expr=2*gld_transactions ></metric></global>");
  for (const std::string options : {"--metrics-file own.xml --metrics Mine,sm__cycles_active.max", "--mode functional",
                                    "--set power.enabled=false", "--max-cycles 490000"}) {
    shell("warpline run --out out " + options + " -- counted alone");
    EXPECT_FALSE(report().at("kernels").empty()) << options;
    EXPECT_EQ(written_again("out"), folder.read("out/report.json")) << options;
  }
}

TEST_F(Reading, ItMayHaveBeenSavedByAnotherTool) {
  expect_ending("warpline run --out out -- counted", 0);
  std::string saved = "\xEF\xBB\xBF";
  const json fields = report();
  nlohmann::ordered_json backwards;
  for (auto field = fields.rbegin(); field != fields.rend(); ++field) backwards[field.key()] = *field;
  for (const char c : backwards.dump(4)) saved += c == '\n' ? "\r\n" : std::string(1, c);
  folder.write("saved.json", saved);
  EXPECT_EQ(written_again("saved.json"), written_again("out"));
}

TEST_F(Reading, ADamagedOneIsRefusedWithTheCause) {
  expect_ending("warpline run --out out -- counted", 0);
  const auto with = [&](const char* path, const json& value) {
    json changed = report();
    changed[json::json_pointer(path)] = value;
    return complaint(changed.dump());
  };
  EXPECT_THAT(with("/format", 2), HasSubstr("its format is 2"));
  EXPECT_THAT(with("/mode", "Timed"), HasSubstr("unknown mode"));
  EXPECT_THAT(with("/gpu/sm/count", 0), HasSubstr("sm.count"));
  EXPECT_THAT(with("/kernels/1/id", 1), HasSubstr("order"));
  EXPECT_THAT(with("/kernels/0/counters/nonsense", 1), HasSubstr("unknown counter nonsense"));
  EXPECT_THAT(with("/ranges/0/kernels/0", 99), HasSubstr("a kernel that is not there"));
  EXPECT_THAT(complaint(folder.read("out/report.json").substr(0, 9000)),
              AllOf(HasSubstr("bad.json"), HasSubstr("parse error")));
}

}  // namespace
}  // namespace warpline::test
