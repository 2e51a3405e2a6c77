#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/error.h"
#include "engine/spark/address.h"

namespace kontor::engine::spark {
namespace {

TEST(SparkAddress, ReadsServerAndOptions) {
  const Address plain = parse_address("sc://Spark.example");
  EXPECT_EQ(plain.server, "spark.example:15002");
  EXPECT_FALSE(plain.uses_tls);
  EXPECT_EQ(parse_address("sc://[::1]:7/").server, "[::1]:7");

  const Address full = parse_address("sc://a:443/;use_ssl=TRUE;token=a%3Bb=;user_id=u;x-route=7;");
  EXPECT_TRUE(full.uses_tls);
  EXPECT_EQ(full.token, "a;b=");
  EXPECT_EQ(full.user, "u");
  EXPECT_EQ(full.headers.at("x-route"), "7");
}

TEST(SparkAddress, SendsNoTokenInTheClearToAnotherMachine) {
  EXPECT_TRUE(parse_address("sc://a/;use_ssl=false;token=t").uses_tls);
  EXPECT_TRUE(parse_address("sc://127.0.0.1.example", "t").uses_tls);
  EXPECT_FALSE(parse_address("sc://127.0.0.1", "t").uses_tls);
  EXPECT_EQ(parse_address("sc://a/;token=old", "new").token, "new");
}

TEST(SparkAddress, RefusesWhatIsMalformedWithoutQuotingIt) {
  for (const char* text :
       {"", "secret", "http://secret", "sc://", "sc://:1", "sc://a:", "sc://a:0", "sc://a:65536",
        "sc://secret@a", "sc://[::1", "sc://a/secret", "sc://a;token=secret", "sc://a/;secret",
        "sc://a/;use_tls=secret", "sc://a/;use_ssl=secret", "sc://a/;token=secret%0A",
        "sc://a/;token=secret%4"}) {
    try {
      parse_address(text);
      ADD_FAILURE() << text;
    } catch (const Error& error) {
      EXPECT_EQ(error.message.find("secret"), std::string::npos) << text;
    }
  }
}

TEST(SparkAddress, KeepsControlCharactersOutOfHeaders) {
  const auto piece = rc::gen::element<std::string>("a", ":", "1", "/", ";", "=", "%", "%0d", "%41",
                                                   "\n", "[", "]", "token=", "a/;token=");
  EXPECT_TRUE(rc::check([&] {
    std::string text = "sc://";
    for (const std::string& part :
         *rc::gen::resize(8, rc::gen::container<std::vector<std::string>>(piece)))
      text += part;
    Address address;
    try {
      address = parse_address(text);
    } catch (const Error&) {
      return;
    }
    RC_ASSERT((address.server + address.token).find_first_of("\r\n") == std::string::npos);
  }));
}

}  // namespace
}  // namespace kontor::engine::spark
