#include "core/redaction/redactor.h"

#include <array>
#include <ctime>
#include <random>

#include <gtest/gtest.h>

namespace rollcall {
namespace {

// In the tables, «this» is what must go, and § stands for these characters.
constexpr std::string_view kMadeUpKey = "MadeUp7Zx4Qw9Kp2Lm5Vn8Rt3Yb6Hc1Jd0Fg";

constexpr auto kSecretsInCommands = std::to_array<std::string_view>({
    "gh secret set NAME --body «walnut»",
    "aws secretsmanager create-secret --name db --secret-string «walnut»",
    "aws ssm put-parameter --name /db --type SecureString --value «walnut»",
    "npm config set //host/:_authToken «§»",
    "sqlcmd -S db -P «Made(up)1» -Q go",
    "curl --proxy-user u:«walnut» host",
    R"(curl -b "sessionid=«walnut»; theme=dark" host)",
    "curl -u «§»: host",
    "deploy --token \\\n  «§»",
    "docker login -u me  -p  «walnut» host",
    "mysql \\\n  -u root \\\n  -p«walnut» shop",
    R"(ssh host "mysqldump -p«walnut» shop" && echo "done")",
    "sshpass -p «walnut» ssh -p 2222 host",
    R"(printf '%s' "«walnut»" | docker login --password-stdin)",
    "gh auth login --with-token <<< «walnut»",
    "docker login --password-stdin <<EOF\n«walnut»\nEOF",
    "echo «madeUp42» > token.txt",
    "kubectl create secret generic db --from-literal=user=app1234 --from-literal=db=«madeUp42»",
    "htpasswd -b users admin «walnut»",
    "rabbitmqctl add_user app «walnut»",
    "sqlplus app/«walnut»@db",
    "openssl rsa -passin pass:«walnut»",
    "anything -u sam -p «madeUp42»",
    "java -Ddb.password=«walnut» -jar app.jar",
    "mount -o user=sam,password=«walnut»,vers=3",
    "PGPASSWORD=«wal&nut;x»; psql",
    "MAILER=«§» ./send",
});

constexpr auto kSecretsInFiles = std::to_array<std::string_view>({
    "password: «walnut»",
    "passphrase: «walnut plum acorn fig»",
    "client_secret: >-\n  «§»",
    "- name: DB_PASSWORD\n  value: «walnut»",
    R"({"db": {"pass": "«walnut»"}})",
    R"(<add key="SmtpPassword" value="«walnut»" />)",
    R"(<Password Type="text">«walnut»</Password>)",
    "Server=db;User ID=sa;Password=«madeUp42»;Encrypt=True",
    "machine host\n  login me\n  password «walnut»",
    "db:5432:shop:app:«walnut»",
    "postgres://app:«made@up/42»@db.test/shop",
    "root:«walnut»@tcp(db:3306)/shop",
    "https://host/a?key=«§»&page=2",
    "https://hooks.slack.com/services/«§»",
    "Authorization: Basic «bWFkZTp1cHVw»",
    "Set-Cookie: sid=«§»; Path=/",
    "define('DB_PASSWORD', '«madeUp42»');",
    "const apiKey = process.env.KEY || '«§»';",
    R"(let api_key: &str = "«walnut»";)",
    R"(var jwtKey = []byte("«walnut»"))",
    R"(passwords = ["«madeUp41»", "«madeUp42»"])",
    R"(get(url, auth=("admin", "«madeUp42»")))",
    "jwt.sign({ id, role }, '«walnut»')",
    "cy.get('#password').type('«madeUp42»')",
    "CREATE USER app IDENTIFIED BY '«walnut»';",
});

constexpr auto kSecretsInProse = std::to_array<std::string_view>({
    "the staging password is «madeUp42», try it",
    "I changed the password to «madeUp42».",
    R"(the passphrase for the laptop is "«walnut plum»")",
    "the password is «walnut-plum-acorn»",
    "use «madeUp42» as the password",
    "log in with admin / «madeUp42» and look",
    "I get 401 with key «§» there",
    "here is the API key\n\n«§»",
    "the PIN is «123456»",
});

constexpr auto kLookAlikes = std::to_array<std::string_view>({
    "const token = await getToken(user);",
    R"(OpenAI(api_key=os.environ["OPENAI_API_KEY"]))",
    R"("jsonwebtoken": "^9.0.2")",
    "id-token: write",
    "docker build --secret id=npmrc,src=.npmrc",
    "def login(name: str, password: str) -> Token:",
    "fn verify(password: &[u8], secret: &Secret<String>)",
    "self.password = password",
    "Client(token=token, password=db_password)",
    R"(password = password.encode("utf-8"))",
    "Buffer.from(password, 'base64')",
    "accessToken: res.data.access_token,",
    "$password = $_POST['password'];",
    R"(INVALID_TOKEN = "invalid_token")",
    R"(errors.password = "Password is too short";)",
    R"(click.option("--password", prompt=True))",
    "password: ${{ secrets.DB_PASSWORD }}",
    "password: !secret db_password",
    "API_KEY=your-api-key-here",
    "Authorization: Bearer <token>",
    "postgres://user:password@localhost/db",
    "Cookie: theme=dark; lang=en-US",
    "mysql -u root -p shop_v2",
    "ssh -p 2222 host && mkdir -p a/b",
    "docker login -u me 123456789012.registry.example.com",
    "echo $TOKEN | docker login --password-stdin",
    "gh secret set NAME < token.txt",
    "aws ssm put-parameter --name /region --value eu-west-1",
    "sed 's/password=.*//' app.log",
    R"(: "${DB_PASSWORD:?must be set}")",
    "add a --token flag and a --password option",
    "the password is hashed with argon2id",
    "rotate the token before 2031-03-01, see SEC-4412",
    "the key is RSA-4096",
    "public_key: §",
    "toolu_01MadeUp7Zx4Qw9Kp2Lm5Vn8",
});

std::string replacing(std::string_view text, std::string_view part, std::string_view with) {
  std::string result(text);
  for (size_t at = 0; (at = result.find(part, at)) != std::string::npos; at += with.size())
    result.replace(at, part.size(), with);
  return result;
}

std::string as_typed(std::string_view row) {
  return replacing(replacing(replacing(row, "«", ""), "»", ""), "§", kMadeUpKey);
}

std::string as_stored(std::string_view row) {
  std::string text(row);
  for (size_t at = 0; (at = text.find("«")) != std::string::npos;)
    text.replace(at, text.find("»") + std::string_view("»").size() - at, kRedacted);
  return as_typed(text);
}

std::string redacted(std::string_view text) { return Redactor::create({}).value().redact(text); }

void expect_stored(std::span<const std::string_view> rows) {
  for (const std::string_view row : rows) {
    EXPECT_EQ(redacted(as_typed(row)), as_stored(row));
    EXPECT_EQ(redacted(as_stored(row)), as_stored(row));
  }
}

TEST(Redactor, ReadsCommands) { expect_stored(kSecretsInCommands); }
TEST(Redactor, ReadsSettingsAndCode) { expect_stored(kSecretsInFiles); }
TEST(Redactor, ReadsSentences) { expect_stored(kSecretsInProse); }
TEST(Redactor, KeepsLookAlikes) { expect_stored(kLookAlikes); }

TEST(Redactor, KnowsTokensByTheirShape) {
  for (const std::string prefix :
       {"ghp_", "sk-ant-", "sk_live_", "glpat-", "xoxb-1", "AIza", "hf_", "dckr_pat_", "ATATT3",
        "acme_live_", "123456789:AA", "abc8Q~", "eyJtYWRlIjoi.dXAifQ1234."}) {
    EXPECT_EQ(redacted("see " + prefix + std::string(kMadeUpKey) + " there"),
              "see [REDACTED] there")
        << prefix;
  }
  const std::string masked = "ghp_" + std::string(36, 'x');
  EXPECT_EQ(redacted(masked), masked);
}

TEST(Redactor, TellsAPrivateKeyFromAMentionOfOne) {
  const auto edge = [](const std::string& word) { return "-----" + word + " PRIVATE KEY-----"; };
  EXPECT_EQ(redacted(edge("BEGIN") + "\nMadeUp\n" + edge("END") + " z"), "[REDACTED] z");
  EXPECT_EQ(redacted(edge("BEGIN") + as_typed("\n§ and no end")), "[REDACTED]");
  const std::string mention = "it starts with " + edge("BEGIN") + " and fails";
  EXPECT_EQ(redacted(mention), mention);
}

TEST(Redactor, RemovesASecretThatStraddlesTheCut) {
  EXPECT_EQ(Redactor::create({}).value().redact("db://app:walnut@host", 12),
            "db://app:[REDACTED]…");
}

TEST(Redactor, KeepsItsMarkFromTheUsersPatterns) {
  const Redactor redactor = Redactor::create(std::vector<std::string>{"[A-Z]{4}"}).value();
  EXPECT_EQ(redactor.redact("[REDACTED] ACME"), "[REDACTED] [REDACTED]");
}

TEST(Redactor, BlanksFieldsByName) {
  Json value = {
      {"password", "walnut"}, {"id-token", "write"}, {"jsonwebtoken", "^9.0.2"}, {"key", "a"}};
  Json expected = value;
  expected["password"] = kRedacted;
  Redactor::create({}).value().redact_json(value);
  EXPECT_EQ(value, expected);
}

TEST(Redactor, ChangesNothingTheSecondTime) {
  std::mt19937 random(1);
  const auto piece_of = [&](std::span<const std::string_view> rows) {
    const std::string text = as_typed(rows[random() % rows.size()]);
    return text.substr(random() % 2 == 0 ? 0 : random() % text.size()) + " \n\"="[random() % 4];
  };
  for (int i = 0; i < 500; ++i) {
    std::string text = piece_of(kSecretsInCommands);
    text += piece_of(kLookAlikes);
    text += piece_of(kSecretsInFiles);
    const std::string once = redacted(text);
    ASSERT_EQ(redacted(once), once) << text;
  }
}

TEST(Redactor, TakesTimeInProportion) {
  const auto seconds_for = [](std::string_view unit, size_t bytes) {
    std::string text;
    while (text.size() < bytes) text += unit;
    const std::clock_t start = std::clock();
    redacted(text);
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  for (const std::string_view unit :
       {"token=", "curl ", "curl '", "echo a|", "a://", "password ", "eyJ-", "Cookie: a=b; "})
    EXPECT_LT(seconds_for(unit, 32'000), 24 * seconds_for(unit, 4'000) + 0.05) << unit;
}

}  // namespace
}  // namespace rollcall
