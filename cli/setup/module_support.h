/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Whether this machine can load a script's module, as far as that shows without building one. */
#ifndef SW_CLI_SETUP_MODULE_SUPPORT_H
#define SW_CLI_SETUP_MODULE_SUPPORT_H

/* Null, or the first thing that is in the way. */
const char *sw_module_obstacle(void);

#endif
