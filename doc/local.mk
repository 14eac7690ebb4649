# SPDX-License-Identifier: MIT OR GPL-2.0-only
dist_man_MANS += doc/man/stapwind.1
pages_in = $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/$(1)/*.md))
dist_doc_DATA = $(call pages_in,doc)
internalsdir = $(docdir)/internals
dist_internals_DATA = $(call pages_in,doc/internals)

# A page for each tapset function, named as SystemTap names its own.
tapsets = $(addprefix $(srcdir)/,$(filter tapsets/%,$(nobase_dist_pkgdata_DATA)))
tapset_pages = $(AWK) -v version=$(VERSION) -f $(srcdir)/doc/man/tapset-pages.awk
man3stapdir = $(DESTDIR)$(mandir)/man3

install_steps += install-tapset-pages
install-tapset-pages:
	$(MKDIR_P) '$(man3stapdir)'
	umask 022 && $(tapset_pages) -v folder='$(man3stapdir)' $(tapsets) $(srcdir)/doc/tapset.md

uninstall_steps += uninstall-tapset-pages
uninstall-tapset-pages:
	for name in $$(sed -n 's/^function \([a-z][a-z_]*\).*/\1/p' $(tapsets)); do \
		rm -f '$(man3stapdir)'/function::$$name.3stap; \
	done
