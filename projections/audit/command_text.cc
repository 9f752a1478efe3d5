#include "projections/audit/command_text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "core/base/text.h"
#include "core/base/urls.h"
#include "core/json/codec.h"

namespace rollcall::audit {
namespace {

using Pieces = std::vector<std::string_view>;

Pieces pieces_between(std::string_view text, std::string_view separators) {
  Pieces pieces;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string_view last_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

void add_once(std::vector<std::string>& names, std::string_view name) {
  constexpr size_t kMostOfACommand = 20;
  if (names.size() < kMostOfACommand && std::ranges::count(names, name) == 0)
    names.emplace_back(name);
}

// Those that are no flag. What follows one of `taking_values` is left out too.
Pieces operands_of(std::span<const std::string_view> words, std::string_view taking_values) {
  Pieces operands;
  for (size_t i = 0; i < words.size(); ++i) {
    if (codec::is_listed(taking_values, words[i])) {
      ++i;
    } else if (!words[i].starts_with('-')) {
      operands.push_back(words[i]);
    }
  }
  return operands;
}

bool looks_like_host(std::string_view host) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == ':';
  };
  return !host.empty() && host[0] != '.' && std::ranges::all_of(host, is_plain);
}

bool is_remote_path(std::string_view word) {
  const size_t colon = word.find(':');
  return colon != std::string_view::npos && colon < word.find('/') &&
         looks_like_host(host_in(word));
}

void add_git_remote(std::span<const std::string_view> words, std::string_view remote,
                    std::vector<std::string>& hosts) {
  const Pieces operands = operands_of(words, "-C -c -o -b --depth");
  if (operands.empty() || !codec::is_listed("push pull fetch clone", operands[0])) return;
  const std::string_view target = operands.size() > 1 ? operands[1] : "origin";
  if (target.starts_with('/') || target.starts_with('.')) return;
  if (is_remote_path(target)) return add_once(hosts, host_in(target));
  add_once(hosts, target == "origin" && is_remote_path(remote) ? host_in(remote) : "");
}

void add_host_after(std::string_view flags, std::span<const std::string_view> words,
                    std::vector<std::string>& hosts) {
  for (size_t i = 1; i < words.size(); ++i) {
    if (codec::is_listed(flags, words[i - 1]) && looks_like_host(host_in(words[i])))
      add_once(hosts, host_in(words[i]));
  }
}

// Those that are named without a scheme.
void add_hosts_of_program(std::string_view program, std::span<const std::string_view> words,
                          std::vector<std::string>& hosts) {
  if (codec::is_listed("ssh sftp nc ncat telnet", program)) {
    const Pieces operands = operands_of(words, "-i -p -P -o -l -F -J -L -R -D -w -q");
    if (!operands.empty() && looks_like_host(host_in(operands[0])))
      add_once(hosts, host_in(operands[0]));
    add_host_after("-J", words, hosts);
  } else if (codec::is_listed("psql pg_dump mysql mysqldump redis-cli mongosh", program)) {
    add_host_after("-h --host", words, hosts);
  } else if (codec::is_listed("scp rsync", program)) {
    for (const std::string_view word : words) {
      if (is_remote_path(word)) add_once(hosts, host_in(word));
    }
  } else if (codec::is_listed("curl wget", program) && hosts.empty()) {
    for (const std::string_view word :
         operands_of(words, "-d --data --data-binary -F -T -o -O --output -H -X -u")) {
      const std::string host = host_in(word);
      const bool is_name = host.find('.') != std::string::npos || host.starts_with("localhost");
      if (is_name && looks_like_host(host)) add_once(hosts, host);
    }
  }
}

}  // namespace

std::vector<std::string> hosts_of_urls_in(std::string_view text) {
  std::vector<std::string> hosts;
  for (const std::string& url : urls_in(text)) {
    if (!url.starts_with("file:") && !host_in(url).empty()) add_once(hosts, host_in(url));
  }
  return hosts;
}

std::vector<std::string> hosts_named_in(std::string_view command, std::string_view remote) {
  std::vector<std::string> hosts;
  for (const std::string_view simple : pieces_between(command, ";&|\n()`")) {
    std::vector<std::string> its_own = hosts_of_urls_in(simple);
    const Pieces words = pieces_between(simple, " \t\"'");
    const auto program = std::ranges::find_if(words, [](std::string_view word) {
      return !codec::is_listed("sudo env time timeout nohup exec xargs then do else if ! sh bash",
                               word) &&
             word.find('=') == std::string_view::npos && !word.starts_with('-') &&
             !parse_count(word);
    });
    if (program != words.end() && last_name_of(*program) == "git") {
      add_git_remote({program + 1, words.end()}, remote, its_own);
    } else if (program != words.end()) {
      add_hosts_of_program(last_name_of(*program), {program + 1, words.end()}, its_own);
    }
    for (const std::string& host : its_own) add_once(hosts, host);
  }
  return hosts;
}

bool looks_secret(std::string_view path) {
  constexpr std::string_view kNames =
      ".env .envrc .netrc .npmrc .pypirc .pgpass .git-credentials .htpasswd .credentials.json "
      "credentials.json id_rsa id_dsa id_ecdsa id_ed25519 kubeconfig secrets.json secrets.toml "
      "secrets.yaml secrets.yml";
  constexpr auto kEndings = std::to_array<std::string_view>(
      {".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".kdbx", ".tfvars", ".tfstate",
       "/credentials", ".kube/config", ".docker/config.json", "/gh/hosts.yml", ".codex/auth.json",
       "/etc/shadow", "/.ssh"});
  const std::string lower = ascii_lower(path);
  const std::string_view name = last_name_of(lower);
  if (name.starts_with(".env."))
    return !codec::is_listed("example sample template dist", name.substr(name.rfind('.') + 1));
  // These are pieces of code.
  if (codec::is_listed("process.env import.meta.env .key", name)) return false;
  return codec::is_listed(kNames, name) ||
         std::ranges::any_of(kEndings,
                             [&](std::string_view ending) { return lower.ends_with(ending); });
}

std::vector<std::string> secret_files_named_in(std::string_view command) {
  std::vector<std::string> files;
  for (std::string_view word : pieces_between(command, " \t\r\n;&|()`\"'<>=@,")) {
    word = word.substr(0, word.find_last_not_of("*/\\") + 1);
    if (word.find("://") == std::string_view::npos && looks_secret(word)) add_once(files, word);
  }
  return files;
}

}  // namespace rollcall::audit
