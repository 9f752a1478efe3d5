#include "core/audit/time_stamp.h"

#include <array>
#include <cstring>
#include <ctime>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ts.h>

#include "core/base/crypto.h"

namespace rollcall {
namespace {

template <auto Free>
struct FreedBy {
  void operator()(auto* object) const { Free(object); }
};
template <class T, auto Free>
using Owned = std::unique_ptr<T, FreedBy<Free>>;
using StampRequest = Owned<TS_REQ, TS_REQ_free>;
using StampToken = Owned<TS_RESP, TS_RESP_free>;
using StampContext = Owned<TS_VERIFY_CTX, TS_VERIFY_CTX_free>;

const unsigned char* der_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// The first of OpenSSL's complaints, which is the cause.
std::string openssl_complaint() {
  const char* detail = nullptr;
  const char* reason =
      ERR_reason_error_string(ERR_get_error_all(nullptr, nullptr, nullptr, &detail, nullptr));
  std::string text = reason ? reason : "no reason is given";
  if (detail && *detail != '\0') text += fmt::format(" ({})", detail);
  ERR_clear_error();
  return text;
}

Result<StampToken> read_token(std::string_view token) {
  const unsigned char* next = der_of(token);
  StampToken read(d2i_TS_RESP(nullptr, &next, std::ssize(token)));
  ERR_clear_error();
  if (!read || next != der_of(token) + token.size()) return invalid("It is not a time stamp");
  return read;
}

StampRequest request_over(std::string_view head) {
  Hash hash = sha256({head});
  const Owned<X509_ALGOR, X509_ALGOR_free> algorithm(X509_ALGOR_new());
  X509_ALGOR_set0(algorithm.get(), OBJ_nid2obj(NID_sha256), V_ASN1_NULL, nullptr);
  const Owned<TS_MSG_IMPRINT, TS_MSG_IMPRINT_free> imprint(TS_MSG_IMPRINT_new());
  TS_MSG_IMPRINT_set_algo(imprint.get(), algorithm.get());
  TS_MSG_IMPRINT_set_msg(imprint.get(), reinterpret_cast<unsigned char*>(hash.data()), hash.size());
  StampRequest request(TS_REQ_new());
  TS_REQ_set_version(request.get(), 1);
  TS_REQ_set_msg_imprint(request.get(), imprint.get());
  TS_REQ_set_cert_req(request.get(), 1);  // So that an auditor needs only the root.
  return request;
}

std::string signer_of(TS_RESP* token) {
  STACK_OF(X509)* signers = PKCS7_get0_signers(TS_RESP_get_token(token), nullptr, 0);
  std::array<char, 256> name{};
  if (signers)
    X509_NAME_oneline(X509_get_subject_name(sk_X509_value(signers, 0)), name.data(), name.size());
  sk_X509_free(signers);
  return name.data();
}

}  // namespace

Result<std::string> request_for_stamp(std::string_view head) {
  const StampRequest request = request_over(head);
  uint64_t number = 0;
  std::memcpy(&number, random_bytes(sizeof number).data(), sizeof number);
  const Owned<ASN1_INTEGER, ASN1_INTEGER_free> nonce(ASN1_INTEGER_new());
  ASN1_INTEGER_set_uint64(nonce.get(), number);
  TS_REQ_set_nonce(request.get(), nonce.get());
  unsigned char* der = nullptr;
  const int size = i2d_TS_REQ(request.get(), &der);
  if (size <= 0) return fail(Code::kInternal, "No request could be made: {}", openssl_complaint());
  std::string text(reinterpret_cast<const char*>(der), static_cast<size_t>(size));
  OPENSSL_free(der);
  return text;
}

Status check_answer(std::string_view request, std::string_view token) {
  const StampToken answer = TRY(read_token(token));
  const unsigned char* next = der_of(request);
  const StampRequest asked(d2i_TS_REQ(nullptr, &next, std::ssize(request)));
  // This sets every check but that of the signature.
  const StampContext context(TS_REQ_to_TS_VERIFY_CTX(asked.get(), nullptr));
  if (TS_RESP_verify_response(context.get(), answer.get()) == 1) return ok();
  return invalid("It is no stamp of what was sent: {}", openssl_complaint());
}

struct StampAuthorities::Store {
  Owned<X509_STORE, X509_STORE_free> certificates{X509_STORE_new()};
};

Result<StampAuthorities> StampAuthorities::from_pem(std::string_view certificates) {
  StampAuthorities authorities;
  authorities.store_ = std::make_shared<Store>();
  const Owned<BIO, BIO_free> input(
      BIO_new_mem_buf(certificates.data(), static_cast<int>(certificates.size())));
  bool has_any = false;
  while (
      const Owned<X509, X509_free> one{PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr)})
    has_any |= X509_STORE_add_cert(authorities.store_->certificates.get(), one.get()) == 1;
  ERR_clear_error();
  if (!has_any) return invalid("The file of authorities has no certificate in PEM");
  return authorities;
}

Result<StampAuthorities::Stamped> StampAuthorities::check(std::string_view head,
                                                          std::string_view token) const {
  const StampToken stamp = TRY(read_token(token));
  const StampContext context(TS_REQ_to_TS_VERIFY_CTX(request_over(head).get(), nullptr));
  if (TS_RESP_verify_response(context.get(), stamp.get()) != 1)
    return invalid("The stamp is not of this head: {}", openssl_complaint());
  if (TS_RESP_verify_signature(TS_RESP_get_token(stamp.get()), nullptr, store_->certificates.get(),
                               nullptr) != 1)
    return invalid("The stamp is not from an authority that was given: {}", openssl_complaint());
  std::tm parts{};
  if (ASN1_TIME_to_tm(TS_TST_INFO_get_time(TS_RESP_get_tst_info(stamp.get())), &parts) != 1)
    return invalid("The stamp's time cannot be read");
  return Stamped{Timestamp(std::chrono::seconds(timegm(&parts))), signer_of(stamp.get())};
}

}  // namespace rollcall
