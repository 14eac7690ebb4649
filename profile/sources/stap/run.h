/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The back end that samples with a kernel module, which walks each stack whole and in place. This
 * runs the module under staprun, and reads its records through a pipe. It shows progress, and makes
 * sure that an interrupt ends the run without losing its results.
 */
#ifndef SW_PROFILE_SOURCES_STAP_RUN_H
#define SW_PROFILE_SOURCES_STAP_RUN_H

#include "profile/sources/recording.h"

#define SW_MAX_MODULE_RATE 10000
#define SW_MAX_MODULE_PIDS 256

enum sw_module_outcome {
	SW_MODULE_SAMPLED,
	SW_MODULE_FAILED,
	SW_MODULE_UNUSABLE /* it did not build or load, and the command has not been run */
};

/* Finishes the recording. Any other outcome than the first comes with a message. */
enum sw_module_outcome sw_sample_with_module(const struct sw_profile_request *request,
					     const char *installation,
					     struct sw_recording *recording);

#endif
