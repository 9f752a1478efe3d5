#include "net/api/address.h"

#include <map>

#include <gtest/gtest.h>

#include "tests/support/results.h"

namespace rollcall {
namespace {

using Environment = std::map<std::string, std::string>;

Result<std::optional<Address>> envelope_in(const Environment& environment) {
  const auto read = [&](const char* name) {
    return environment.contains(name) ? environment.at(name) : "";
  };
  return read_envelope(read, {.adapters = {"editor"}, .allowed_hosts = {"hooks.example"}});
}

Environment envelope(const std::string& type, const std::string& value,
                     const std::string& adapter = "", const std::string& app_name = "") {
  return {{"ROLLCALL_INSTANCE_ADDRESS_TYPE", type},
          {"ROLLCALL_INSTANCE_ADDRESS", value},
          {"ROLLCALL_ADAPTER", adapter},
          {"ROLLCALL_APP_NAME", app_name}};
}

TEST(BootEnvelope, WithNeitherVariableIsTheDefaultInstance) {
  for (const Environment& environment : {Environment(), envelope("", ""), envelope(" ", "\t\r\n"),
                                         envelope("", "", "tmux", "App")}) {
    EXPECT_EQ(must(envelope_in(environment)), std::nullopt) << Json(environment);
  }
}

TEST(BootEnvelope, GivesAnAddress) {
  const Environment other_names = {{"NEO_HARNESS_INSTANCE_ADDRESS_TYPE", "pid"},
                                   {"NEO_HARNESS_INSTANCE_ADDRESS", "42"}};
  Environment both_names = envelope("tmuxSession", "work");
  both_names.insert(other_names.begin(), other_names.end());
  const auto webhook = [](const std::string& url) {
    return std::pair(envelope("webhookUrl", url), Address{"webhookUrl", url, "", "webhook"});
  };
  const std::vector<std::pair<Environment, Address>> cases = {
      {envelope("tmuxSession", "work"), {"tmuxSession", "work", "", "tmux"}},
      {envelope("tmuxSession", "work:2.0"), {"tmuxSession", "work:2.0", "", "tmux"}},
      {envelope("tmuxSession", "%7"), {"tmuxSession", "%7", "", "tmux"}},
      {envelope("tmuxSession", "café 2"), {"tmuxSession", "café 2", "", "tmux"}},
      {envelope(" TMUXsession\r", " work\r"), {"tmuxSession", "work", "", "tmux"}},
      {envelope("pid", "4242"), {"pid", "4242", "", "tmux"}},
      {envelope("pid", "4242", " Editor ", "Code"), {"pid", "4242", "Code", "editor"}},
      {envelope("userDataDir", "/data/my profile"),
       {"userDataDir", "/data/my profile", "", "tmux"}},
      {other_names, {"pid", "42", "", "tmux"}},
      {both_names, {"tmuxSession", "work", "", "tmux"}},
      webhook("http://127.0.0.1:9000/wake?key=1"),
      webhook("http://localhost"),
      webhook("http://[::1]:9000/"),
      webhook("https://HOOKS.example/wake"),
  };
  for (const auto& [environment, address] : cases)
    EXPECT_EQ(must(envelope_in(environment)), address) << Json(environment);
}

TEST(BootEnvelope, FailsClosedAndSaysWhyWithoutTheValue) {
  const std::vector<std::pair<Environment, std::string>> cases = {
      {envelope("", "secret"), "ROLLCALL_INSTANCE_ADDRESS_TYPE is not"},
      {envelope("pid", " "), "ROLLCALL_INSTANCE_ADDRESS is not"},
      {{{"NEO_HARNESS_INSTANCE_ADDRESS", "secret"}}, "ROLLCALL_INSTANCE_ADDRESS_TYPE is not"},
      {{{"NEO_HARNESS_INSTANCE_ADDRESS_TYPE", "pid"}}, "ROLLCALL_INSTANCE_ADDRESS is not"},
      {envelope("pigeon", "secret"), "must be one of"},
      {envelope("secret", "pid"), "must be one of"},
      {envelope("pid", "secret"), "process id"},
      {envelope("pid", "0"), "process id"},
      {envelope("pid", "1"), "process id"},
      {envelope("pid", "-42"), "process id"},
      {envelope("pid", "42.5"), "process id"},
      {envelope("pid", "2147483648"), "process id"},
      {envelope("userDataDir", "secret/profile"), "absolute path"},
      {envelope("userDataDir", "~/secret"), "absolute path"},
      {envelope("userDataDir", "/secret" + std::string(2048, 'x')), "2,048 bytes"},
      {envelope("tmuxSession", "secret*"), "exactly"},
      {envelope("tmuxSession", "secret; other"), "exactly"},
      {envelope("tmuxSession", "-secret"), "exactly"},
      {envelope("tmuxSession", ":secret"), "exactly"},
      {envelope("tmuxSession", "secret\nline"), "printable"},
      {envelope("tmuxSession", "secret", "", "two\nlines"), "app_name"},
      {envelope("webhookUrl", "secret"), "http or https"},
      {envelope("webhookUrl", "ftp://localhost/secret"), "http or https"},
      {envelope("webhookUrl", "http:///secret"), "http or https"},
      {envelope("webhookUrl", "http://localhost:0/secret"), "http or https"},
      {envelope("webhookUrl", "http://localhost:65536/secret"), "http or https"},
      {envelope("webhookUrl", "http://localhost/a secret"), "no spaces"},
      {envelope("webhookUrl", "http://me:secret@localhost/"), "password"},
      {envelope("webhookUrl", "https://secret.example/"), "allowed_hosts"},
      {envelope("webhookUrl", "https://secret.hooks.example/"), "allowed_hosts"},
      {envelope("webhookUrl", "http://localhost.secret.example/"), "allowed_hosts"},
      {envelope("webhookUrl", "http://hooks.example/secret"), "must use https"},
      {envelope("webhookUrl", "http://localhost/secret", "tmux"), "cannot deliver"},
      {envelope("tmuxSession", "secret", "webhook"), "cannot deliver"},
      {envelope("userDataDir", "/secret", "osascript"), "[[wake.adapters]]"},
  };
  for (const auto& [environment, complaint] : cases) {
    const std::string error = text_at(error_of(envelope_in(environment)), "error");
    EXPECT_NE(error.find(complaint), std::string::npos) << Json(environment) << ": " << error;
    EXPECT_EQ(error.find("secret"), std::string::npos) << error;
    EXPECT_EQ(error.find('\n'), std::string::npos) << error;
  }
}

TEST(WebhookUrls, AreSplitForARequest) {
  const auto parts = [](std::string_view text) {
    const WebhookUrl url = WebhookUrl::parse(text).value();
    return fmt::format("{} {} {} {} {}", url.secure, url.authority, url.host, url.port, url.target);
  };
  EXPECT_EQ(parts("http://localhost"), "false localhost localhost 80 /");
  EXPECT_EQ(parts("HTTPS://Hooks.Example?a=1#b"), "true Hooks.Example hooks.example 443 /?a=1");
  EXPECT_EQ(parts("http://[::1]:9000/a/b"), "false [::1]:9000 ::1 9000 /a/b");
}

}  // namespace
}  // namespace rollcall
