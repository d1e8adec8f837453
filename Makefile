# SPDX-License-Identifier: GPL-2.0
#
# The standalone build. "make help" lists the targets.

selftests := tools/testing/selftests/oprof
MAKEFLAGS += --no-print-directory

KRELEASE ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KRELEASE)/build
prefix ?= /usr/local

# These hold shell text, which make must pass on as it was typed.
override CMD := $(value CMD)
override ARGS := $(value ARGS)
export CMD ARGS

all: tools module

help:
	@echo 'make                  the tool, and the module for the running kernel (or KDIR=)'
	@echo 'make tools            tools/oprof/oprof; with REPORT=0, a recorder that needs only libc'
	@echo 'make install          both; honours DESTDIR and prefix, as does uninstall'
	@echo 'make graft KSRC=dir   add oprof to a kernel tree'
	@echo 'make deb              oprof, oprof-dkms and oprof-legacy, in build/deb/'
	@echo 'make try [CMD=...]    profile a program in a QEMU guest'
	@echo 'make vm [SCRIPT=file] a script or a shell in a QEMU guest'
	@echo 'make check            the tests; TESTS= and GUESTS= choose among them'
	@echo 'make check-all        those, in more guests, and the slow ones'
	@echo 'make kselftest        the driver'\''s tests on this machine, as root'
	@echo 'make lint             the static checks; FILES= chooses the files'
	@echo 'make bench, bench-native, stress, fuzz'
	@echo 'Documentation/oprof/testing.rst has the details.'

tools:
	@$(MAKE) -C tools/oprof

module:
	@scripts/module.sh build '$(KDIR)'

install: all
	@$(MAKE) -C tools/oprof install prefix='$(prefix)'
	@scripts/module.sh install '$(KDIR)' '$(DESTDIR)'

uninstall:
	@$(MAKE) -C tools/oprof uninstall prefix='$(prefix)'
	@scripts/module.sh uninstall '$(KDIR)' '$(DESTDIR)'

graft:
	@scripts/graft.sh '$(KSRC)'

deb:
	@scripts/setup.sh build deb
	@scripts/deb.sh

vm:
	@$(selftests)/qemu/vm.sh

try:
	@HOSTFS=1 SCRIPT=$(selftests)/qemu/try.sh ARGS='"$$HOST_PWD" "$$CMD"' $(selftests)/qemu/vm.sh

check:
	@scripts/setup.sh build vm x86 pmu check
	@$(selftests)/runner/run.py --guests '$(GUESTS)' $(TESTS)

check-all:
	@scripts/setup.sh build vm x86 i386 arm64 mips pmu check deb check-all
	@$(selftests)/runner/run.py --all --guests '$(GUESTS)' $(TESTS)

kselftest:
	@scripts/setup.sh build kselftest
	@$(selftests)/runner/kselftest.sh '$(KDIR)' $(TESTS)

lint:
	@scripts/setup.sh build vm x86 lint
	@scripts/lint.sh $(FILES)

bench:
	@$(selftests)/bench/run.sh

bench-native:
	@$(selftests)/bench/native.sh

stress:
	@$(selftests)/stress/run.sh

fuzz:
	@$(MAKE) -C $(selftests)/fuzz

clean:
	@$(MAKE) -C tools/oprof clean
	rm -rf build

.PHONY: all help tools module install uninstall graft deb vm try check check-all kselftest \
	lint bench bench-native stress fuzz clean
