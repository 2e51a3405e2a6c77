#include "engine/spark/messages.h"

#include <memory>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/json/json.h>

#include "base/error.h"

namespace kontor::engine::spark {
namespace {

namespace protobuf = google::protobuf;
using protobuf::Message;

constexpr unsigned char descriptors[] = {
#include "spark_protocol.inc"
};

void require(bool holds, std::string_view type) {
  if (!holds) throw Error(errors::protocol, "A {} to or from the cluster is malformed.", type);
}

class Protocol {
 public:
  Protocol() {
    protobuf::FileDescriptorSet files;
    require(files.ParseFromArray(descriptors, sizeof descriptors), "definition");
    for (const protobuf::FileDescriptorProto& file : files.file())
      require(pool_.BuildFile(file) != nullptr, "definition");
  }

  std::unique_ptr<Message> make(const std::string& type) {
    return std::unique_ptr<Message>(
        factory_.GetPrototype(pool_.FindMessageTypeByName(type))->New());
  }

 private:
  protobuf::DescriptorPool pool_;
  protobuf::DynamicMessageFactory factory_;
};

std::unique_ptr<Message> parsed(const std::string& type, std::string_view bytes) {
  static Protocol protocol;
  std::unique_ptr<Message> message = protocol.make(type);
  require(message->ParseFromString(bytes), type);
  return message;
}

const protobuf::FieldDescriptor* field(const Message& message, std::string_view name) {
  return message.GetDescriptor()->FindFieldByName(name);
}

// An empty one if it is not set.
const Message& part(const Message& message, std::string_view name) {
  return message.GetReflection()->GetMessage(message, field(message, name));
}

std::string text(const Message& message, std::string_view name) {
  return message.GetReflection()->GetString(message, field(message, name));
}

}  // namespace

std::string message_from_json(const std::string& type, const std::string& json) {
  const std::unique_ptr<Message> message = parsed(type, "");
  require(protobuf::json::JsonStringToMessage(json, message.get()).ok(), type);
  return message->SerializeAsString();
}

std::string message_as_json(const std::string& type, std::string_view bytes) {
  protobuf::json::PrintOptions options;
  options.preserve_proto_field_names = true;
  std::string json;
  require(protobuf::json::MessageToJsonString(*parsed(type, bytes), &json, options).ok(), type);
  return json;
}

Answer read_answer(std::string_view bytes) {
  const std::unique_ptr<Message> response = parsed("spark.connect.ExecutePlanResponse", bytes);
  Answer answer{text(part(*response, "arrow_batch"), "data")};
  const Message& progress = part(*response, "execution_progress");
  const protobuf::FieldDescriptor* stages = field(progress, "stages");
  for (int i = 0; i < progress.GetReflection()->FieldSize(progress, stages); ++i) {
    const Message& stage = progress.GetReflection()->GetRepeatedMessage(progress, stages, i);
    answer.bytes_read += static_cast<std::uint64_t>(
        stage.GetReflection()->GetInt64(stage, field(stage, "input_bytes_read")));
  }
  return answer;
}

}  // namespace kontor::engine::spark
