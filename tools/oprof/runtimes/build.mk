# SPDX-License-Identifier: GPL-2.0
record-srcs += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/runtimes/*.c))

$(objdir)/runtimes/helper.o: $(srcdir)/runtimes/node.cjs

ifneq ($(REPORT),0)
JDK ?= $(patsubst %/include/jvmti.h,%,$(firstword \
	$(wildcard $(JAVA_HOME:%=%/include/jvmti.h) /usr/lib/jvm/*/include/jvmti.h)))
endif

ifneq ($(JDK),)
oprof-cppflags += -DOPROF_JVM_AGENT -isystem $(JDK)/include -isystem $(JDK)/include/linux
built += $(objdir)/runtimes/jvm-agent.so

$(objdir)/runtimes/helper.o: $(objdir)/runtimes/jvm-agent.so

# It names no C library, so that it loads beside whichever the JVM has.
$(objdir)/runtimes/jvm-agent.so: $(wildcard $(srcdir)/runtimes/jvm/*) $(srcdir)/symbols/jitdump.h \
				 $(objdir)/.flags
	$(call say,CC,runtimes/jvm-agent.so)
	@mkdir -p $(@D)
	$(Q)$(compile) -g0 -fPIC -fvisibility=hidden -fno-sanitize=all -shared -nostdlib \
		-Wl,-z,relro,-z,now -o $@ $(filter %.c,$^) -lgcc
endif
