# Everything that the build needs is installed inside the checkout, most of it under .toolchain.
# Only the browser of the console's tests is the system's.
TOOLCHAIN := $(CURDIR)/.toolchain
ENVIRONMENT := $(TOOLCHAIN)/env
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PRESET ?= release
PREFIX ?= /usr/local
SANITIZERS ?= sanitize threads
FUZZER ?= sql
FUZZ_SECONDS ?= 600
export PATH := $(ENVIRONMENT)/bin:$(PATH)

DUCKDB_PACKAGES := duckdb@1.4.4 @duckdb/node-bindings-linux-x64@1.4.4-r.4
AZURITE := $(TOOLCHAIN)/azurite-3.37.0
TEDIOUS := $(TOOLCHAIN)/tedious-19.0.0
ESLINT := $(TOOLCHAIN)/eslint-9.39.1
SPARK_PROTOCOL := $(TOOLCHAIN)/spark-protocol-4.1.2
# Named by content, so that a checkout or a rebase installs again only when the list has changed.
INSTALLED := $(TOOLCHAIN)/installed-$(shell echo $(DUCKDB_PACKAGES) | cat - environment.yml | cksum | cut -d' ' -f1)
ORIGINALS := $(TOOLCHAIN)/originals/installed-$(shell cksum < tests/originals/environment.yml | cut -d' ' -f1)
CLIENTS := $(TOOLCHAIN)/clients/installed-$(shell cksum < tests/clients/environment.yml | cut -d' ' -f1)
FTP := $(TOOLCHAIN)/ftp/installed-$(shell cksum < tests/clients/ftp.yml | cut -d' ' -f1)
MONO := $(TOOLCHAIN)/mono/installed-$(shell cksum < packaging/mono.yml | cut -d' ' -f1)
TPCDS := $(TOOLCHAIN)/tpcds/installed-$(shell cksum < bench/tpcds.yml | cut -d' ' -f1)
WEB_MODULES := web/node_modules/installed-$(shell cksum < web/package-lock.json | cut -d' ' -f1)
WEB_SOURCES := $(shell find web/src $(wildcard web/public)) $(wildcard web/*.html web/*.json web/vite.config.ts)
CONFIGURED := build/$(PRESET)/build.ninja
DEMO := --warehouse build/demo --mount https://bookshop.example/landing=examples/bookshop/data
TIDY_FILES ?= $(shell find src tests bench -name '*.cpp')

.PHONY: all demo cluster cluster-stop test-cluster bench-cluster test package install soak sanitize fuzz bench lint format clean browser

all: $(CONFIGURED) $(MONO)
	cmake --build --preset $(PRESET) --target kontor

demo: all
	rm -rf build/demo
	build/kontor run examples/bookshop/*.sql $(DEMO)
	@printf '\n%s\n\n    %s\n\n%s\n' 'To see this warehouse in the web console, run' \
	  'build/kontor serve $(DEMO)' \
	  'and open http://127.0.0.1:8080/. Sign in as sa, with the password that its first start prints.'

cluster: $(ORIGINALS)
	python tools/local_cluster.py start build/cluster

cluster-stop: $(INSTALLED)
	python tools/local_cluster.py stop build/cluster

test: $(CONFIGURED) $(AZURITE)/installed $(ORIGINALS) $(CLIENTS) $(FTP) $(TEDIOUS)/installed \
      $(MONO) $(WEB_MODULES) browser
	cmake --build --preset $(PRESET)
	PATH="$(AZURITE)/node_modules/.bin:$$PATH" ctest --preset $(PRESET)

test-cluster: $(CONFIGURED) $(ORIGINALS)
	cmake --build --preset $(PRESET) --target kontor sql_tests
	KONTOR_ALL_SQL_FILES=1 ctest --preset $(PRESET) --tests-regex '^cluster$$' --timeout 10800 --verbose

package: all
	rm -rf build/package && mkdir build/package
	python -B packaging/package.py archive build/kontor build/package

install: all
	python -B packaging/package.py install build/kontor "$(DESTDIR)$(PREFIX)"

soak: all $(CLIENTS)
	KONTOR_CROWD_SECONDS=300 ctest --preset $(PRESET) --tests-regex served_crowd --verbose

# The tests kill some programs and expect others to fail, so a report counts by itself.
sanitize:
	for preset in $(SANITIZERS); do \
	  rm -f build/$$preset/report.*; \
	  $(MAKE) test PRESET=$$preset; status=$$?; \
	  ! cat build/$$preset/report.* 2>/dev/null && test $$status = 0 || exit 1; \
	done

# FUZZER is sql, reader, tds or postgres. Each test record of tests/sql is a seed of the first.
fuzz: $(INSTALLED)
	cmake --preset fuzz
	cmake --build --preset fuzz --target $(FUZZER)_fuzzer
	mkdir -p build/fuzz/$(FUZZER)-corpus
ifeq ($(FUZZER),sql)
	awk -v to=build/fuzz/sql-corpus/seed -f tests/fuzz/seeds.awk $$(find tests/sql -name '*.test')
else ifeq ($(FUZZER),reader)
	python -B tests/fuzz/reader_seeds.py build/fuzz/reader-corpus
endif
	cd build/fuzz && ./$(FUZZER)_fuzzer $(FUZZER)-corpus -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=20

bench-cluster: all $(ORIGINALS) $(TPCDS)
	python bench/cluster.py $(BENCH)

bench: $(CONFIGURED) $(CLIENTS) $(ORIGINALS) $(TPCDS)
	cmake --build --preset $(PRESET) --target kontor duckdb_peer
	python bench/run.py $(BENCH)

lint: $(INSTALLED) $(ESLINT)/installed $(WEB_MODULES)
	cmake --preset lint --log-level=WARNING
	find src tests bench -name '*.cpp' -o -name '*.h' | xargs clang-format --dry-run --Werror
	ruff check .
	ruff format --check .
	NODE_PATH=$(ESLINT)/node_modules $(ESLINT)/node_modules/.bin/eslint -c tests/clients/eslint.config.cjs tests/clients
	npm run --silent --prefix web lint
	mypy
	python tools/check_layers.py .
	echo $(TIDY_FILES) | xargs -n 1 -P $$(nproc) clang-tidy --quiet -p build/lint

format: $(INSTALLED) $(WEB_MODULES)
	find src tests bench -name '*.cpp' -o -name '*.h' | xargs clang-format -i
	ruff format .
	npm run --silent --prefix web format

clean:
	rm -rf build web/dist

$(CONFIGURED): $(INSTALLED) | web/dist/index.html
	cmake --preset $(PRESET)
	@touch $@

# conda-forge has no Chromium, so it comes from Debian where we may install it.
browser:
ifeq ($(strip $(CHROMIUM) $(foreach name,chromium chromium-browser google-chrome,$(shell command -v $(name)))),)
ifneq ($(and $(filter 0,$(shell id -u)),$(shell command -v apt-get)),)
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium
else
	$(error The tests of the console need Chromium. Install it, as with sudo apt-get install \
	  chromium, or name the program in CHROMIUM)
endif
endif

# The console, which src/server/http/embed.cmake builds into the program.
web/dist/index.html: $(WEB_SOURCES) $(WEB_MODULES)
	npm run --silent --prefix web build -- --logLevel warn

$(WEB_MODULES): | $(INSTALLED)
	npm ci --silent --no-audit --no-fund --prefix web
	touch $@

$(CONFIGURED) lint fuzz: $(SPARK_PROTOCOL)/installed

# Only the definitions of Spark Connect's messages are kept of Spark's package.
$(SPARK_PROTOCOL)/installed: | $(INSTALLED)
	rm -rf $(@D)
	$(CONDA) create --quiet --yes --no-deps --override-channels --channel conda-forge \
	  --prefix $(@D)/package python=3.13 pyspark=4.1.2
	cd $(@D) && cmake -E tar xf package/lib/python3.13/site-packages/pyspark/jars/spark-connect_2.13-4.1.2.jar \
	  spark/connect google/rpc
	rm -rf $(@D)/package
	touch $@

# The emulator of Azure Storage, for the tests.
$(AZURITE)/installed: | $(INSTALLED)
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(AZURITE) azurite@3.37.0
	touch $@

$(ESLINT)/installed: | $(INSTALLED)
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(ESLINT) eslint@9.39.1 @eslint/js@9.39.1
	touch $@

$(TEDIOUS)/installed: | $(INSTALLED)
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(TEDIOUS) tedious@19.0.0
	touch $@

# Mono for scripts; Spark, PostgreSQL and the clients for the tests and benchmarks; and the
# generator of the benchmarks' data.
$(MONO): LIST := packaging/mono.yml
$(CLIENTS): LIST := tests/clients/environment.yml
$(FTP): LIST := tests/clients/ftp.yml
$(ORIGINALS): LIST := tests/originals/environment.yml
$(TPCDS): LIST := bench/tpcds.yml
$(MONO) $(CLIENTS) $(FTP) $(ORIGINALS) $(TPCDS): | $(INSTALLED)
	rm -rf $(@D)
	$(CONDA) env create --quiet --yes --prefix $(@D) --file $(LIST)
	touch $@

$(INSTALLED):
ifeq ($(CONDA),)
	$(error Kontor installs its compiler and libraries with micromamba, mamba or conda, and none is \
	  on the PATH. Get micromamba as https://mamba.readthedocs.io describes, then run make again)
endif
	rm -rf $(ENVIRONMENT) $(TOOLCHAIN)/installed-*
	$(CONDA) env create --quiet --yes --prefix $(ENVIRONMENT) --file environment.yml
	mkdir -p $(TOOLCHAIN)/downloads
	cd $(TOOLCHAIN)/downloads && npm pack --silent $(DUCKDB_PACKAGES)
	touch $@
