# SPDX-License-Identifier: GPL-2.0
#
# Everything is found by its name:
#
#   *_test.c, *_test.sh     tests that need the driver; C ones are linked with lib/*.c
#   workloads/*.c           programs to profile
#   host/*_test.{c,sh,py}   tests that need no driver
#
# A *.mk file here, in workloads/ or in host/ may add to "workloads" (files in
# $(OUTPUT), with rules of their own) and "guest-files" (sources, copied as they
# are), and may set these for the program NAME:
#
#   NAME-sources   more sources, as paths from the top of the tree
#   NAME-flags     more compiler flags
#   NAME-link      how to link, in place of -static
#   NAME-libs      more libraries

root := $(abspath ../../../..)
OUTPUT ?= $(CURDIR)
# The tree that has kselftest_harness.h: this one, once grafted.
KSRC ?= $(root)
machine := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

names = $(basename $(notdir $(wildcard $(1))))
c-tests := $(call names,*_test.c)
host-tests := $(call names,host/*_test.c)
workloads := $(filter-out $(if $(filter x86_64,$(machine)),,%_i386),$(call names,workloads/*.c))
guest-files := $(filter-out %_test.sh,$(wildcard *.sh lib/*.sh))

all:

include $(sort $(wildcard *.mk workloads/*.mk host/*.mk))

uapi := $(OUTPUT)/.include/linux/oprof.h
test-cppflags := -D_GNU_SOURCE= -D_FILE_OFFSET_BITS=64 -I$(CURDIR) -I$(OUTPUT)/.include
kselftest-cppflags := -isystem $(KSRC)/tools/testing/selftests
test-cflags := -std=gnu11 -O2 -g -Wall -Wextra -Wno-unused-parameter -pthread \
	-fno-omit-frame-pointer -fno-optimize-sibling-calls
sanitizers := -fsanitize=address,undefined -fno-sanitize-recover=all
lib-objs := $(patsubst %.c,$(OUTPUT)/%.o,$(wildcard lib/*.c))
headers := $(uapi) $(wildcard *.h lib/*.h workloads/*.h host/*.h)

# $(call link,FLAGS,DEFAULT-LINK): the recipe of a program.
link = $(CC) $(test-cppflags) $(test-cflags) $(1) $($(@F)-flags) $(EXTRA_CFLAGS) \
	$(or $($(@F)-link),$(2)) -o $@ $(filter %.c %.o,$^) $($(@F)-libs) -lm
more-sources = $(wildcard $(addprefix $(root)/,$($(1)-sources)))
more-inputs = $(call more-sources,$(1)) \
	$(wildcard $(addsuffix *.h,$(sort $(dir $(call more-sources,$(1))))))

.SECONDEXPANSION:

$(uapi): $(root)/include/uapi/linux/oprof.h
	install -D -m 644 $< $@

$(lib-objs): $(OUTPUT)/%.o: %.c $(headers)
	@mkdir -p $(@D)
	$(CC) $(test-cppflags) $(kselftest-cppflags) $(test-cflags) $(EXTRA_CFLAGS) -c -o $@ $<

$(c-tests:%=$(OUTPUT)/%): $(OUTPUT)/%: %.c $(lib-objs) $(headers) $$(call more-inputs,$$*)
	$(call link,$(kselftest-cppflags),-static)

$(host-tests:%=$(OUTPUT)/host/%): $(OUTPUT)/host/%: host/%.c $(headers) $$(call more-inputs,$$*)
	@mkdir -p $(@D)
	$(call link,$(kselftest-cppflags) $(sanitizers))

# Freestanding, so that no 32-bit libc is needed.
$(OUTPUT)/%_i386: workloads/%_i386.c $(headers)
	$(CC) -m32 -O2 -g -Wall -fno-omit-frame-pointer -fno-optimize-sibling-calls \
		-ffreestanding -fno-pie -nostdlib -static $(EXTRA_CFLAGS) -o $@ $<

$(OUTPUT)/%: workloads/%.c $(headers) $$(call more-inputs,$$*)
	$(call link,,-static)

workload-files := $(addprefix $(OUTPUT)/,$(sort $(workloads)))

ifneq ($(wildcard ../lib.mk),)
TEST_GEN_PROGS := $(c-tests)
TEST_PROGS := $(wildcard *_test.sh)
TEST_GEN_FILES := $(sort $(workloads))
TEST_FILES := $(sort $(foreach file,$(guest-files),$(firstword $(subst /, ,$(file)))))
EXTRA_CLEAN := $(lib-objs) $(OUTPUT)/.include
OVERRIDE_TARGETS := 1
include ../lib.mk
else
all: $(workload-files) $(c-tests:%=$(OUTPUT)/%)
endif

workloads: $(workload-files)

# For the QEMU harness: the workloads, and the tests named in TESTS.
install-guest: $(workload-files) $(addprefix $(OUTPUT)/,$(filter $(TESTS),$(c-tests))) \
		$(wildcard $(TESTS:=.sh))
	mkdir -p $(DESTDIR)
	$(if $^,install -t $(DESTDIR) $^)
	cp -R --parents $(guest-files) $(DESTDIR)

print-%: $(uapi)
	@echo '$($*)'

.PHONY: all workloads install-guest
.DELETE_ON_ERROR:
