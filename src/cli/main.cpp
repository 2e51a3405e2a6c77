// The options that all commands share, the choice of the command, and the exit status.
#include <filesystem>
#include <map>

#include <CLI/CLI.hpp>

#include "base/failure.h"
#include "base/text.h"
#include "cli/backup_commands.h"
#include "cli/build_command.h"
#include "cli/check_command.h"
#include "cli/cluster_commands.h"
#include "cli/command_arguments.h"
#include "cli/commands.h"
#include "cli/dtexec_command.h"
#include "cli/import_command.h"
#include "cli/lineage_command.h"
#include "cli/printer.h"
#include "cli/serve_command.h"
#include "files/location.h"

namespace kontor::cli {
namespace {

constexpr int success = 0;
constexpr int failure = 1;
constexpr int wrong_call = 2;

constexpr std::uint64_t least_memory = 32'000'000;
constexpr int most_threads = 1024;

const std::map<std::string, Format> formats{{"table", Format::table},
                                            {"csv", Format::csv},
                                            {"jsonl", Format::jsonl},
                                            {"parquet", Format::parquet}};

// Both sides may hold an equals sign, as a folder named year=2020 does.
void add_mount(files::Mounts& mounts, const std::string& mount) {
  const std::size_t last = mount.rfind('=');
  if (last == std::string::npos || last == 0 || last + 1 == mount.size()) {
    throw CLI::ValidationError("--mount", "write it as FROM=DIR");
  }
  std::size_t split = mount.find('=');
  std::error_code missing;
  while (split != last && files::kind_of(mount.substr(split + 1)) != files::LocationKind::url &&
         !std::filesystem::is_directory(mount.substr(split + 1), missing)) {
    split = mount.find('=', split + 1);
  }
  try {
    mounts.add(mount.substr(0, split), mount.substr(split + 1));
  } catch (const Error& error) {
    throw CLI::ValidationError("--mount", error.message);
  }
}

std::pair<std::string, std::string> name_and_value(const char* option, const std::string& setting) {
  const std::size_t split = setting.find('=');
  if (split == std::string::npos || split == 0) {
    throw CLI::ValidationError(option, "write it as NAME=VALUE");
  }
  return {setting.substr(0, split), setting.substr(split + 1)};
}

class Arguments {
 public:
  Arguments() {
    app_.require_subcommand(0, 1)->allow_extras()->fallthrough();
    app_.set_version_flag("--version", "kontor " KONTOR_VERSION);
    run_ = app_.add_subcommand(
        "run", "Run scripts and SSIS packages, one after the other, in one connection");
    run_->add_option("FILE", files_, "A script, a .dtsx or an .ispac")
        ->required()
        ->type_name("")
        ->check(unreadable);
    app_.add_subcommand("sql", "Run one script, or start a shell on a terminal")
        ->add_option("TEXT", text_, "The script; without it, standard input is read")
        ->type_name("");
    check_ =
        app_.add_subcommand("check", "Tell what in these scripts and packages Kontor cannot run");
    check_->add_option("PATH", files_, "A script, a package, or a folder of them")
        ->required()
        ->type_name("")
        ->check(CLI::ExistingPath.description(""));
    check_->add_flag("--cluster", checks_for_cluster_, "Also what a Spark cluster cannot run");
    add_packages();
    import_command_ = add_import_arguments(app_, import_);
    build_ = add_build_arguments(app_, building_);
    serve_ = add_serve_arguments(app_, serving_);
    lineage_command_ = add_lineage_arguments(app_, lineage_);
    job_command_ = add_job_arguments(app_, job_);
    backup_ = app_.add_subcommand("backup", "Copy the warehouse, served or not, into a new folder");
    backup_->add_option("DIR", folder_, "A new or empty folder")->required()->type_name("");
    restore_ = app_.add_subcommand("restore", "Make the warehouse anew from a backup");
    restore_->add_option("DIR", folder_, "The backup")
        ->required()
        ->type_name("")
        ->check(CLI::ExistingDirectory.description(""));
    add_init_and_move();
    add_session_options();
    add_limits();
  }

  // Returns the exit status if there is nothing to run.
  std::optional<int> parse(int count, char** words, Console& console) {
    try {
      app_.parse(own_words({words + 1, words + count}));
      check_call();
      settle_format();
      options_.purpose = "kontor " + app_.get_subcommands()[0]->get_name() +
                         (files_.empty() ? "" : " " + files_[0]);
      return std::nullopt;
    } catch (const CLI::CallForHelp&) {
      console.write(app_.help());
    } catch (const CLI::CallForVersion& version) {
      console.write(formatted("{}\n", version.what()));
    } catch (const CLI::ParseError& error) {
      console.say(formatted("kontor: {}\nSee kontor --help.", error.what()));
      return dtexec_->parsed() ? dtexec_wrong_call : wrong_call;
    }
    return console.failed() ? failure : success;
  }

  // Returns the exit status.
  int execute(Console& console, Supervisor& supervisor) const {
    if (dtexec_->parsed()) return dtexec(dtexec_words_, options_, console, supervisor);
    return run_command(console, supervisor) ? success : failure;
  }

 private:
  bool run_command(Console& console, Supervisor& supervisor) const {
    if (check_->parsed())
      return check_paths(files_, checks_for_cluster_, options_, console, supervisor);
    if (import_command_->parsed()) return import_files(import_, options_, console, supervisor);
    if (build_->parsed()) return build_project(building_, options_, console, supervisor);
    if (serve_->parsed()) return serve(serving_, options_, console, supervisor);
    if (lineage_command_->parsed()) return show_lineage(lineage_, options_, console, supervisor);
    if (backup_->parsed()) return back_up(folder_, options_, console, supervisor);
    if (init_->parsed()) return init(cluster_, options_, console, supervisor);
    if (move_->parsed()) return move_warehouse(folder_, cluster_, options_, console, supervisor);
    if (restore_->parsed()) return restore(folder_, options_, console);
    if (job_command_->parsed()) return run_job_command(job_, options_, console, supervisor);
    return run_->parsed() ? run_files(files_, options_, console, supervisor)
                          : run_sql(text(), options_, console, supervisor);
  }

  // After `dtexec`, only what starts with two dashes is Kontor's, with its value. CLI11 takes the
  // words from the back.
  std::vector<std::string> own_words(const std::vector<std::string>& words) {
    std::vector<std::string> own;
    bool is_value = false;
    std::string command;
    for (const std::string& word : words) {
      const bool is_option = word.starts_with("--") || (command.empty() && word.starts_with('-'));
      (command != "dtexec" || is_value || is_option ? own : dtexec_words_).push_back(word);
      if (command.empty() && !is_value && !is_option) command = word;
      is_value = !is_value && is_option && word.find('=') == std::string::npos &&
                 (word.starts_with("--") || word == "-d");
    }
    std::ranges::reverse(own);
    return own;
  }

  void add_packages() {
    dtexec_ =
        app_.add_subcommand("dtexec", "Run an SSIS package, with dtexec's options and exit codes");
    add_repeatable("--connection", "NAME=TARGET", "Say where a package's connection manager leads",
                   [this](const std::string& given) {
                     options_.connections.push_back(name_and_value("--connection", given));
                   });
    run_->add_option("--package", options_.package, "Which of a project's packages to run")
        ->type_name("NAME");
    app_.add_option("--registry", options_.registry, "A .reg file for packages' configurations")
        ->type_name("FILE")
        ->check(unreadable);
  }

  void add_init_and_move() {
    init_ = app_.add_subcommand("init", "Make a warehouse, here or on a Spark cluster");
    move_ = app_.add_subcommand("move", "Copy the warehouse to a cluster or back, and verify it");
    move_->add_option("DIR", folder_, "A new or empty folder for the new warehouse")
        ->required()
        ->type_name("");
    for (CLI::App* command : {init_, move_}) add_cluster_arguments(*command, cluster_);
  }

  void add_session_options() {
    options_.session.mounts.reach = files::Mounts::Reach::online;
    app_.add_option("--warehouse", options_.warehouse, "The warehouse, which is made on first use")
        ->type_name("DIR")
        ->envname("KONTOR_WAREHOUSE")
        ->capture_default_str();
    app_.add_option("-d,--database", options_.session.database, "The database; kontor by default")
        ->type_name("NAME");
    app_.add_option("--user", options_.session.login, "Run with the rights of this login")
        ->type_name("LOGIN");
    add_repeatable("--mount", "FROM=DIR",
                   "Read a URL or Windows path prefix from a folder or a store",
                   [this](const std::string& mount) { add_mount(options_.session.mounts, mount); });
    add_repeatable("--set", "NAME=VALUE",
                   "Give $(NAME), Spark's ${NAME} or a package's parameter a value",
                   [this](const std::string& setting) {
                     options_.session.variables.push_back(name_and_value("--set", setting));
                   });
    static const std::map<std::string, Language> dialects{
        {"tsql", Language::tsql}, {"spark", Language::spark}, {"postgres", Language::postgres}};
    app_.add_option_function<std::string>(
            "--dialect",
            [this](const std::string& name) { options_.session.language = dialects.at(name); },
            "The language of the scripts: tsql (the default), spark or postgres")
        ->type_name("NAME")
        ->check(CLI::IsMember(dialects).description(""));
    app_.add_option("--output", options_.output,
                    "Write the result to a .csv, .jsonl or .parquet file")
        ->type_name("FILE");
    app_.add_option_function<std::string>(
            "--format", [this](const std::string& name) { options_.format = formats.at(name); },
            "table (the default), csv, jsonl or, with --output, parquet")
        ->type_name("NAME")
        ->check(CLI::IsMember(formats).description(""));
  }

  void add_limits() {
    app_.add_option("--memory", options_.limits.memory,
                    "As in 1GB or 512MiB; work beyond it spills to disk")
        ->type_name("SIZE")
        ->transform(CLI::AsSizeValue(true).description(""));
    app_.add_option("--threads", options_.limits.threads, "One for each core by default")
        ->type_name("N")
        ->check(CLI::Range(1, most_threads).description(""));
  }

  void add_repeatable(const char* name, const char* form, const char* description,
                      const std::function<void(const std::string&)>& add) {
    app_.add_option_function<std::string>(name, add, description)
        ->type_name(form)
        ->trigger_on_parse();
  }

  // CLI11 would quote a stray argument, which may be a piece of a script with a secret in it.
  void check_call() const {
    for (const std::string& extra : app_.remaining(true)) {
      if (extra == "--" || !extra.starts_with('-')) continue;
      throw CLI::ValidationError("there is no option " +
                                 extra.substr(0, extra.find_first_of("= \t\r\n")));
    }
    if (app_.get_subcommands().empty())
      throw CLI::ValidationError(
          "give a command: run, sql, check, dtexec, import, build, lineage, serve, job, init, "
          "move, backup or restore");
    for (const CLI::App* command : {serve_, init_, move_, backup_, restore_}) {
      for (const char* option : {"--database", "--user", "--set", "--connection", "--registry",
                                 "--dialect", "--output", "--format"}) {
        if (command == serve_ && option == std::string_view("--connection")) continue;
        if (command->parsed() && app_.count(option) > 0)
          throw CLI::ValidationError(option, "it is not for " + command->get_name());
      }
    }
    if (lineage_.as_mermaid && app_.count("--format") > 0)
      throw CLI::ValidationError("--mermaid", "it takes the place of --format");
    for (const char* option : {"--set", "--connection", "--registry", "--mount", "--output"}) {
      if (job_command_->parsed() && app_.count(option) > 0)
        throw CLI::ValidationError(option, "it is not for job");
    }
    if (app_.remaining_size(true) > 0) {
      throw CLI::ValidationError("there are too many arguments; put a script's text in quotes");
    }
    if (build_->parsed() && !options_.registry.empty())
      throw CLI::ValidationError("--registry", "it is not for build");
    if (import_command_->parsed() && options_.session.language != Language::tsql)
      throw CLI::ValidationError("--dialect", "import writes T-SQL");
    if (options_.limits.memory.value_or(least_memory) < least_memory) {
      throw CLI::ValidationError("--memory", "give at least 32MB, with its unit");
    }
  }

  void settle_format() {
    const std::string& output = options_.output;
    if (output.empty()) {
      if (options_.format == Format::parquet)
        throw CLI::ValidationError("--format parquet needs --output");
      return;
    }
    if (check_->parsed() || import_command_->parsed() || lineage_command_->parsed() ||
        build_->parsed() || files::kind_of(output) == files::LocationKind::url) {
      throw CLI::ValidationError("--output", "it is for run and sql, and names a local file");
    }
    const std::string extension = ascii_lower(output.substr(output.rfind('.') + 1));
    const auto named = formats.find(extension);
    const bool is_given = app_.count("--format") > 0;
    if (named == formats.end() || named->second == Format::table
            ? !is_given || extension == "gz" || extension == "xlsx"
            : is_given && named->second != options_.format) {
      throw CLI::ValidationError("--output",
                                 "end its name in .csv, .jsonl or .parquet, as any --format is");
    }
    if (!is_given) options_.format = named->second;
  }

  // An empty argument is an empty script.
  std::optional<std::string> text() const {
    if (app_.get_subcommand("sql")->count("TEXT") == 0) return std::nullopt;
    return text_;
  }

  CLI::App app_{"A data warehouse and its ETL in one program."};
  CLI::App* run_ = nullptr;
  CLI::App* check_ = nullptr;
  CLI::App* dtexec_ = nullptr;
  CLI::App* import_command_ = nullptr;
  CLI::App* build_ = nullptr;
  CLI::App* serve_ = nullptr;
  CLI::App* backup_ = nullptr;
  CLI::App* restore_ = nullptr;
  CLI::App* init_ = nullptr;
  CLI::App* move_ = nullptr;
  ClusterChoice cluster_;
  bool checks_for_cluster_ = false;
  CLI::App* lineage_command_ = nullptr;
  LineageRequest lineage_;
  Import import_;
  jobs::BuildRequest building_;
  Serving serving_;
  CLI::App* job_command_ = nullptr;
  JobCommand job_;
  Options options_;

  std::vector<std::string> files_;
  std::vector<std::string> dtexec_words_;
  std::string text_;
  std::string folder_;
};

int reporting_errors(Console& console, const std::function<int()>& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    console.say(error_line(as_error(error), "kontor"));
  }
  return failure;
}

int run_program(int count, char** words, Console& console) {
  Arguments arguments;
  if (const std::optional<int> status = arguments.parse(count, words, console)) return *status;
  Supervisor supervisor(console);
  int status = failure;
  supervisor.run([&] {
    status = reporting_errors(console, [&] { return arguments.execute(console, supervisor); });
  });
  return status;
}

}  // namespace
}  // namespace kontor::cli

int main(int count, char** words) {
  using namespace kontor::cli;
  reserve_standard_descriptors();
  Console console;
  return reporting_errors(console, [&] { return run_program(count, words, console); });
}
