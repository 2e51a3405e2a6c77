// The engine of a warehouse whose tables lie on shared storage and are computed by Spark.
#pragma once

#include <memory>
#include <string>

#include "engine/engine.h"

namespace kontor::engine {

struct Cluster {
  // As in sc://HOST:PORT. It may hold a token, which KONTOR_CLUSTER_TOKEN overrides.
  std::string address;
  // A folder that this machine and all of the cluster's see at the same path. Empty for one in the
  // warehouse's.
  std::string storage;
  // The certificates that TLS trusts, in PEM form. Empty for the usual authorities.
  std::string authorities;
};

// In the warehouse's folder, beside files::cluster_folder.
inline constexpr const char* cluster_file = "cluster.json";

// Sets a new warehouse up for the cluster. Throws unless the cluster can read what Kontor writes to
// the storage, and Kontor what the cluster writes.
void join_cluster(const std::string& folder, const Cluster& cluster,
                  const Cancellation& cancellation);
// If the making of that warehouse has failed.
void empty_new_storage(const std::string& folder);

// Removes the files that no commit names. Contacts the cluster only when a statement needs it.
std::unique_ptr<Engine> open_cluster(const std::string& folder, const Limits& limits);

// Throws what a cluster would refuse of a query whose rows come to this process, or else go to a
// table. Needs no cluster, and reads nothing.
void rehearse_on_cluster(const plan::Query& query, bool is_result, Connection& local,
                         const Execution& execution);

// For moving a table between engines of any kinds. The rows pass through this process.
void copy_table(Connection& from, Connection& to, const plan::Storage& storage,
                const Cancellation& cancellation);
void read_table(Connection& from, const plan::Storage& storage, const Cancellation& cancellation,
                const BatchSink& sink);

}  // namespace kontor::engine
