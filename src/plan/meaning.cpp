#include "plan/meaning.h"

namespace kontor::plan {

Expr meant_call(KernelCall call, Meaning meaning, const Type& type, std::vector<Expr> arguments) {
  call.meaning = std::make_shared<const Meaning>(std::move(meaning));
  return kernel_call(std::move(call), type, std::move(arguments));
}

Expr with_meaning(const Expr& call, const std::function<void(Meaning&)>& change) {
  if (call->get<KernelCall>() == nullptr) return call;
  Expression copy = *call;
  std::shared_ptr<const Meaning>& held = std::get<KernelCall>(copy.node).meaning;
  Meaning meaning = held ? *held : Meaning();
  change(meaning);
  held = std::make_shared<const Meaning>(std::move(meaning));
  return std::make_shared<const Expression>(std::move(copy));
}

}  // namespace kontor::plan
