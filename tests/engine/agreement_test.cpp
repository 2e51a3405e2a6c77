// The engine computes some nodes natively, and the binder computes all of them with kernels. Both
// must give the same value, or both an error, for every pair of types.
#include <random>

#include <gtest/gtest.h>

#include "base/temporary_folder.h"
#include "engine/engine.h"
#include "types/arithmetic.h"
#include "types/display.h"
#include "types/parsing.h"

namespace kontor {
namespace {

using plan::Expr;
using plan::Op;

const std::vector<Type> numbers{tinyint_type,
                                smallint_type,
                                int_type,
                                bigint_type,
                                Type::decimal(5, 0),
                                Type::decimal(9, 4),
                                Type::decimal(18, 4),
                                Type::decimal(18, 18),
                                Type::decimal(19, 4),
                                Type::decimal(38, 10),
                                Type::of(TypeId::smallmoney),
                                Type::of(TypeId::money),
                                Type::of(TypeId::real),
                                float_type};

const std::vector<std::pair<Type, std::string>> others{
    {bit_type, "1"},
    {date_type, "2024-02-29"},
    {Type::scaled(TypeId::time, 3), "23:59:59.999"},
    {Type::of(TypeId::smalldatetime), "2024-02-29 13:05"},
    {datetime_type, "2024-02-29 13:05:01.997"},
    {Type::scaled(TypeId::datetime2, 2), "2024-02-29 13:05:01.99"},
    {Type::scaled(TypeId::datetime2, 7), "9999-12-31 23:59:59.9999999"},
    {Type::scaled(TypeId::datetimeoffset, 7), "2024-02-29 13:05:01 -05:30"},
    {Type::of(TypeId::uuid), "6F9619FF-8B86-D011-B42D-00C04FC964FF"},
    {Type::sized(TypeId::character, 4), "12  "},
    {Type::varchar(20), "20240229"},
    {Type::nvarchar(Type::unlimited), "it's a long text, é"},
    {Type::sized(TypeId::varbinary, 4), std::string("\x01\0'\\", 4)}};

class Agreement : public testing::Test {
 protected:
  // Of any magnitude that the type holds.
  Expr number(const Type& type) {
    const Int128 wide = (static_cast<Int128>(random_() >> 1U) << 64U) + random_();
    Int128 value =
        wide % power_of_ten(static_cast<int>(random_() % 38) + 1) * (random_() % 2 == 0 ? 1 : -1);
    if (type.is_float())
      return plan::constant(static_cast<double>(static_cast<float>(value) / 64), type);
    while (!fits(value, type)) value = type == tinyint_type && value < 0 ? -value : value / 7;
    return plan::constant(value, type);
  }

  void expect_agreement(const std::vector<Expr>& inputs,
                        const std::function<Expr(const std::vector<Expr>&)>& build) {
    const Expr folded = build(inputs);
    plan::Values values{{}, {inputs}};
    std::vector<Expr> references;
    std::string described = name_of(folded->type) + " from";
    for (const Expr& input : inputs) {
      values.columns.push_back(
          {plan::ColumnId{static_cast<int>(references.size()) + 1}, input->type});
      references.push_back(plan::reference(values.columns.back()));
      described += " " + name_of(input->type) + " " + display(*input->constant(), input->type);
    }
    SCOPED_TRACE(described);
    const plan::Column result{plan::ColumnId{9}, folded->type};
    const plan::Query query{plan::computed(plan::relation(values), {{result, build(references)}}),
                            {result}};
    const engine::Execution execution{mounts_, progress_, cancellation_};
    if (folded->constant() == nullptr) {
      EXPECT_THROW(connection_->rows(query, execution), Error);
    } else {
      EXPECT_EQ(display(connection_->rows(query, execution).at(0).at(0), result.type),
                display(*folded->constant(), result.type));
    }
  }

 private:
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  TemporaryFolder folder_;
  files::Mounts mounts_;
  files::LoadProgress progress_;
  Cancellation cancellation_;
  std::unique_ptr<engine::Engine> engine_ = engine::open_embedded(folder_.path, {});
  std::unique_ptr<engine::Connection> connection_ = engine_->connect();
};

TEST_F(Agreement, OnConversions) {
  std::vector<Type> targets = numbers;
  std::vector<Expr> samples;
  for (const auto& [type, text] : others) {
    targets.push_back(type);
    samples.push_back(
        plan::constant(type.layout() == Layout::text ? text : parse_value(text, type).value, type));
  }
  for (const Type& type : numbers) {
    for (int i = 0; i < 4; ++i) samples.push_back(number(type));
  }
  for (const Expr& sample : samples) {
    for (const Type& target : targets) {
      if (convertibility(sample->type.id, target.id) == Convertibility::never) continue;
      expect_agreement({sample},
                       [&](const std::vector<Expr>& in) { return plan::converted(in[0], target); });
    }
  }
}

TEST_F(Agreement, OnArithmetic) {
  for (const Op op : {Op::add, Op::subtract, Op::multiply}) {
    for (const Type& left : numbers) {
      for (const Type& right : numbers) {
        const bool decimals = left.id == TypeId::decimal && right.id == TypeId::decimal;
        if (!decimals && left != right) continue;
        const int scale =
            op == Op::multiply ? left.scale + right.scale : std::max(left.scale, right.scale);
        const int whole = op == Op::multiply ? left.precision + right.precision - scale
                                             : std::max(left.precision - left.scale,
                                                        right.precision - right.scale);
        if (decimals && op != Op::multiply && whole + scale > Type::max_precision) continue;
        const Type result =
            decimals ? Type::decimal(std::min(whole + scale + 1, Type::max_precision), scale)
                     : left;
        for (int i = 0; i < 10; ++i) {
          expect_agreement({number(left), number(right)}, [&](const std::vector<Expr>& in) {
            return plan::operation(op, result, in);
          });
        }
      }
    }
  }
}

TEST_F(Agreement, OnComparisonsWithLiterals) {
  for (const Type& type : numbers) {
    for (int i = 0; i < 10; ++i) {
      const Expr value = number(type);
      for (const Expr& literal : {value, number(type)}) {
        expect_agreement({value}, [&](const std::vector<Expr>& in) {
          return plan::condition(i % 2 == 0 ? Op::equal : Op::less, {in[0], literal});
        });
      }
    }
  }
}

}  // namespace
}  // namespace kontor
