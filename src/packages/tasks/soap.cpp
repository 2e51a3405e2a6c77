#include "packages/tasks/soap.h"

#include <sstream>

#include <pugixml.hpp>

#include "base/text.h"
#include "base/xml_name.h"
#include "packages/errors.h"
#include "packages/model/element.h"

namespace kontor::packages {
namespace {

using Node = pugi::xml_node;

constexpr std::string_view soap11_binding = "http://schemas.xmlsoap.org/wsdl/soap/";
constexpr std::string_view soap12_binding = "http://schemas.xmlsoap.org/wsdl/soap12/";

std::string_view value_of(const Node& node, const char* attribute) {
  return node.attribute(attribute).value();
}

// Of a name that is written in this node.
std::string_view name_space_of(Node node, std::string_view name) {
  const std::size_t colon = name.find(':');
  const std::string declaration =
      colon == std::string_view::npos ? "xmlns" : formatted("xmlns:{}", name.substr(0, colon));
  while (!node.empty() && node.attribute(declaration.c_str()).empty()) node = node.parent();
  return value_of(node, declaration.c_str());
}

// The first one of that kind, or of any for "", and of that name if one is given.
Node child_of(const Node& parent, std::string_view kind, std::string_view name = "") {
  return parent.find_child([&](const Node& child) {
    return child.type() == pugi::node_element &&
           (kind.empty() || local_name(child.name()) == kind) &&
           (name.empty() || value_of(child, "name") == local_name(name));
  });
}

Node port_of(const Node& service) {
  for (const std::string_view version : {soap11_binding, soap12_binding}) {
    for (const Node& port : service.children()) {
      const Node address = child_of(port, "address");
      if (name_space_of(address, address.name()) == version) return port;
    }
  }
  return {};
}

// The declaration of the element that a part of a message names.
Node element_of(const Node& definitions, const Node& part) {
  const std::string_view name = value_of(part, "element");
  for (const Node& schema : child_of(definitions, "types").children()) {
    const Node element = name.empty() ? Node() : child_of(schema, "element", name);
    if (!element.empty() && value_of(schema, "targetNamespace") == name_space_of(part, name))
      return element;
  }
  return {};
}

std::string text_of(const Node& node, unsigned format) {
  std::ostringstream text;
  node.print(text, "  ", format);
  return std::move(text).str();
}

void copy_plainly(const Node& from, Node to, std::string_view outer_space) {
  for (const pugi::xml_attribute& attribute : from.attributes()) {
    const std::string_view name = attribute.name();
    if (name.starts_with("xmlns")) continue;
    const std::string plain(local_name(name));
    to.append_attribute(plain == "nil" ? "xsi:nil" : plain.c_str()) = attribute.value();
  }
  for (const Node& child : from.children()) {
    if (child.type() != pugi::node_element) {
      to.append_child(pugi::node_pcdata).set_value(child.value());
      continue;
    }
    Node copy = to.append_child(local_name(child.name()));
    const std::string_view space = name_space_of(child, child.name());
    if (space != outer_space) copy.append_attribute("xmlns").set_value(space);
    copy_plainly(child, copy, space);
  }
}

}  // namespace

SoapMethod::SoapMethod(std::string_view wsdl, std::string_view service, std::string_view method) {
  pugi::xml_document document;
  document.load_buffer(wsdl.data(), wsdl.size());
  const Node definitions = document.document_element();
  const Node port = port_of(child_of(definitions, "service", service));
  const Node binding = child_of(definitions, "binding", value_of(port, "binding"));
  const Node bound = child_of(binding, "operation", method);
  const Node declared =
      child_of(child_of(definitions, "portType", value_of(binding, "type")), "operation", method);
  if (port.empty() || bound.empty() || declared.empty() || method.empty()) {
    throw Error(errors::task_failed, "The WSDL file has no SOAP method '{}' in a service '{}'.",
                method, service);
  }
  const Node address = child_of(port, "address");
  address_ = value_of(address, "location");
  is_soap12_ = name_space_of(address, address.name()) == soap12_binding;
  const Node operation = child_of(bound, "operation");
  action_ = value_of(operation, "soapAction");
  const Node body = child_of(child_of(bound, "input"), "body");
  if (value_of(body, "use") == "encoded") throw unsupported("a web service with SOAP encoding");

  const auto part_of = [&](std::string_view direction) {
    const std::string_view message = value_of(child_of(declared, direction), "message");
    return message.empty() ? Node() : child_of(child_of(definitions, "message", message), "part");
  };
  const std::string_view style = operation.attribute("style").as_string(
      child_of(binding, "binding").attribute("style").value());
  if (style == "rpc") {
    wrapper_ = method;
    name_space_ = value_of(body, "namespace");
    has_qualified_arguments_ = false;
    result_type_ = local_name(value_of(part_of("output"), "type"));
    return;
  }
  const Node input = part_of("input");
  const Node element = element_of(definitions, input);
  wrapper_ = local_name(value_of(input, "element"));
  if (value_of(input, "name") != "parameters" && wrapper_ != method)
    throw unsupported("a web method whose arguments are not wrapped in one element");
  name_space_ = name_space_of(input, value_of(input, "element"));
  // WCF imports its schemas, and qualifies.
  has_qualified_arguments_ =
      element.empty() || value_of(element.parent(), "elementFormDefault") == "qualified";
  const Node output = element_of(definitions, part_of("output"));
  const std::string_view type = value_of(output, "type");
  const Node shape = child_of(type.empty() ? output : output.parent(), "complexType", type);
  result_type_ = local_name(value_of(child_of(child_of(shape, "sequence"), "element"), "type"));
}

std::string SoapMethod::path() const {
  const std::size_t scheme = address_.find("://");
  const std::size_t start = address_.find('/', scheme == std::string::npos ? 0 : scheme + 3);
  return start == std::string::npos ? "/" : address_.substr(start);
}

std::vector<std::string> SoapMethod::headers() const {
  if (action_.find('"') != std::string::npos)
    throw Error(errors::task_failed, "The WSDL file has a soapAction with a quote in it.");
  if (is_soap12_)
    return {formatted("Content-Type: application/soap+xml; charset=utf-8; action=\"{}\"", action_)};
  return {"Content-Type: text/xml; charset=utf-8", formatted("SOAPAction: \"{}\"", action_)};
}

std::string SoapMethod::request(
    const std::vector<std::pair<std::string, std::string>>& arguments) const {
  const auto checked = [](const std::string& name) {
    if (name.empty() || name.find_first_of(" \t\r\n<>/\"'&=:!?") != std::string::npos)
      throw Error(errors::task_failed, "'{}' is not the name of an element.", excerpt(name));
    return name;
  };
  pugi::xml_document document;
  Node envelope = document.append_child("soap:Envelope");
  envelope.append_attribute("xmlns:soap") = is_soap12_
                                                ? "http://www.w3.org/2003/05/soap-envelope"
                                                : "http://schemas.xmlsoap.org/soap/envelope/";
  const bool has_prefix = !has_qualified_arguments_ && !name_space_.empty();
  Node call =
      envelope.append_child("soap:Body").append_child((has_prefix ? "m:" : "") + checked(wrapper_));
  call.append_attribute(has_prefix ? "xmlns:m" : "xmlns").set_value(name_space_);
  for (const auto& [name, value] : arguments) call.append_child(checked(name)).text().set(value);
  return R"(<?xml version="1.0" encoding="utf-8"?>)" + text_of(envelope, pugi::format_raw);
}

std::string SoapMethod::result(std::string_view response, long status) const {
  pugi::xml_document document;
  const bool is_xml = document.load_buffer(response.data(), response.size(),
                                           pugi::parse_default | pugi::parse_ws_pcdata_single);
  // It bounds the depth of what is copied below.
  if (is_xml) Element::parse(response, "the service's answer");
  const Node body = child_of(document.document_element(), "Body");
  if (const Node fault = child_of(body, "Fault"); !fault.empty()) {
    throw Error(errors::task_failed, "The web service reports a fault: {}{}",
                child_of(fault, "faultstring").text().get(),
                child_of(child_of(fault, "Reason"), "Text").text().get());
  }
  if (status / 100 != 2 || (!response.empty() && (!is_xml || body.empty())))
    throw Error(errors::task_failed, "The web service gives HTTP status {} and no result.", status);
  const Node value = child_of(child_of(body, ""), "");
  if (value.empty()) return "";
  const bool is_simple = child_of(value, "").empty();
  pugi::xml_document result;
  Node root = result.append_child(!result_type_.empty() ? result_type_
                                  : is_simple           ? "string"
                                                        : local_name(value.name()));
  if (!is_simple || !value.first_attribute().empty())
    root.append_attribute("xmlns:xsi") = "http://www.w3.org/2001/XMLSchema-instance";
  // The items of an array are in no name space.
  copy_plainly(value, root, result_type_.starts_with("ArrayOf") ? name_space_ : "");
  return std::string(trim_right(text_of(root, pugi::format_indent), "\n"));
}

}  // namespace kontor::packages
