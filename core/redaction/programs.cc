#include "core/redaction/programs.h"

#include <unordered_map>
#include <vector>

namespace rollcall::redaction {
namespace {

using enum Slot;

constexpr Text kRegistryClients = "docker podman buildah skopeo nerdctl oras helm crane";

constexpr auto kUsages = std::to_array<Usage>({
    // Databases and brokers.
    {"mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump mariadb-admin",
     "", kAttachedFlag, "-p"},
    {"mysqladmin", "password", kNext},
    {"mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell", "", kFlag,
     "-p"},
    {"sqlcmd bcp osql isql mosquitto_pub mosquitto_sub ipmitool", "", kFlag, "-P"},
    {"redis-cli valkey-cli keydb-cli", "", kFlag, "-a --pass"},
    {"redis-cli valkey-cli", "AUTH|auth", kNext},
    {"sqlplus expdp impdp rman", "", kLogin},
    {"rabbitmqctl", "add_user|change_password|authenticate_user", kAfterName},
    {"influx", "", kFlag, "-t -p"},
    {"ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "", kFlag, "-w"},
    {"ldappasswd slappasswd", "", kFlag, "-s"},
    // The network.
    {"curl", "", kLoginFlag, "-u -U --user --proxy-user -E --cert"},
    {"curl", "", kCookieFlag, "-b --cookie"},
    {"http https xh", "", kLoginFlag, "-a --auth"},
    {"lftp smbclient rpcclient etcdctl ab", "", kLoginFlag, "-u -U -A --user"},
    {"sshpass", "", kLeadingFlag, "-p"},
    {"snmpwalk snmpget", "", kFlag, "-c -A -X"},
    {"wpa_passphrase", "", kLast},
    {"nmcli", "", kFlag, "password wifi-sec.psk"},
    {"xfreerdp", "", kFlag, "/p:"},
    {"signtool", "", kFlag, "/p"},
    {"ngrok", "authtoken|add-authtoken", kNext},
    // Logins.
    {kRegistryClients, "login", kFlag, "-p"},
    {kRegistryClients, "", kInput, "--password-stdin"},
    {"az oc cf argocd", "login|auth", kFlag, "-p"},
    {"consul", "", kFlag, "-encrypt"},
    {"op", "signin", kInput},
    {"twine", "", kFlag, "-p"},
    {"vault bao cargo wandb snyk", "login|auth", kNext},
    {"vault bao", "unseal", kNext},
    {"gh glab", "login", kInput, "--with-token --stdin"},
    {"doctl vercel", "", kFlag, "-t"},
    {"dotnet nuget", "push", kFlag, "-k"},
    {"poetry", "config", kLast},
    {"mc", "alias set", kLast},
    // Stores of secrets.
    {"gh", "secret set", kFlag, "-b --body"},
    {"gh glab wrangler docker podman firebase", "secret|functions:secrets:set", kInput},
    {"gcloud", "secrets", kInput},
    {"vercel", "env add", kInput},
    {"aws", "secretsmanager", kFlag, "--secret-string --secret-binary"},
    {"aws", "put-parameter", kNamedFlag, "--value"},
    {"az", "secret set", kFlag, "--value"},
    {"az glab", "variable|set", kNamedFlag, "--value -v"},
    {"kubectl oc", "create secret", kPairs},
    {"vault bao", "put|write|patch", kPairs},
    {"fly flyctl doppler supabase", "secrets set", kPairs},
    {"doppler dotnet sst", "secret|secrets|user-secrets set", kAfterName},
    {"pulumi", "config set", kLast, "--secret"},
    {"security", "add-generic-password|add-internet-password", kFlag, "-w"},
    {"security", "unlock-keychain|create-keychain|import", kFlag, "-p -P"},
    // Keys, archives and accounts.
    {"openssl", "", kPassFlag, "-pass -passin -passout -password"},
    {"openssl", "enc|aes-256-cbc", kFlag, "-k -K"},
    {"openssl", "passwd", kNext},
    {"ssh-keygen", "", kFlag, "-N -P"},
    {"gpg gpg2", "", kInput, "--passphrase-fd"},
    {"zip unzip", "", kFlag, "-P"},
    {"7z 7za rar unrar", "", kAttachedFlag, "-p"},
    {"htpasswd", "", kLast, "-b"},
    {"useradd usermod", "", kFlag, "-p"},
    {"net", "user", kLast},
    {"ConvertTo-SecureString", "", kNext},
    {"ansible-vault", "encrypt_string", kNext},
    {"sudo", "", kInput, "-S"},
    {"chpasswd passwd smbpasswd kinit cryptsetup", "", kInput},
    {"echo printf yes cat", "", kOutput},
});

}  // namespace

std::span<const Usage* const> usages_of(Text program) {
  static const auto by_program = [] {
    std::unordered_map<Text, std::vector<const Usage*>> usages;
    for (const Usage& usage : kUsages) {
      for (Text list = usage.programs; !list.empty();)
        usages[take_piece(list, ' ')].push_back(&usage);
    }
    return usages;
  }();
  const auto found = by_program.find(program);
  if (found == by_program.end()) return {};
  return found->second;
}

}  // namespace rollcall::redaction
