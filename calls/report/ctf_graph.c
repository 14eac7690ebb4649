/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/report/ctf_graph.h"

#include "calls/report/ctf_files.h"
#include "util/intern.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/text.h"

#include <stdlib.h>

/* The version of libbabeltrace2's message protocol that can carry CTF 2. It came with 2.1. */
#define CTF_2_PROTOCOL 1

struct reader {
	const char *folder;
	sw_message_handler *handle;
	void *context;
};

static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator *iterator,
								  void *context)
{
	struct reader *reader = context;
	bt_message_array_const messages;
	bool is_stopped = false;
	uint64_t count;
	bt_message_iterator_next_status status =
		bt_message_iterator_next(iterator, &messages, &count);

	if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
		return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
	if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
	for (uint64_t i = 0; i < count; i++) {
		is_stopped = is_stopped || !reader->handle(reader->context, messages[i]);
		bt_message_put_ref(messages[i]);
	}
	return is_stopped ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END
			  : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
}

/* Snapshots and rotated chunks of one trace share a group, and must be read as one. */
static char *group_of(const bt_component_class_source *class, const char *folder)
{
	bt_value *parameters = bt_value_map_create();
	const bt_value *answer = NULL, *group = NULL;
	bt_query_executor *query;
	char *name;

	bt_value_map_insert_string_entry(parameters, "type", "directory");
	bt_value_map_insert_string_entry(parameters, "input", folder);
	query = bt_query_executor_create(bt_component_class_source_as_component_class_const(class),
					 "babeltrace.support-info", parameters);
	if (bt_query_executor_query(query, &answer) == BT_QUERY_EXECUTOR_QUERY_STATUS_OK &&
	    bt_value_is_map(answer))
		group = bt_value_map_borrow_entry_value_const(answer, "group");
	bt_current_thread_clear_error();
	name = sw_asprintf("%s", group && bt_value_is_string(group) ? bt_value_string_get(group)
								    : folder);
	bt_value_put_ref(answer);
	bt_query_executor_put_ref(query);
	bt_value_put_ref(parameters);
	return name;
}

static bool add_source(bt_graph *graph, const bt_component_class_source *class, const char *name,
		       const bt_value *parameters, const bt_component_filter *muxer)
{
	const bt_component_source *source;

	if (bt_graph_add_source_component(graph, class, name, parameters, BT_LOGGING_LEVEL_NONE,
					  &source))
		return false;
	/* The muxer adds a port whenever its last is taken. */
	for (uint64_t i = 0; i < bt_component_source_get_output_port_count(source); i++)
		if (bt_graph_connect_ports(
			    graph, bt_component_source_borrow_output_port_by_index_const(source, i),
			    bt_component_filter_borrow_input_port_by_index_const(
				    muxer, bt_component_filter_get_input_port_count(muxer) - 1),
			    NULL))
			return false;
	return true;
}

static bool add_sources(bt_graph *graph, const bt_component_class_source *class,
			const struct sw_ctf_folders *folders, const bt_component_filter *muxer)
{
	bt_value *all = bt_value_array_create(), *parameters, *inputs;
	struct sw_interner groups = { 0 };
	bool is_sound = true;

	for (size_t i = 0; i < folders->count; i++) {
		char *name = group_of(class, folders->items[i]);
		uint32_t group = sw_intern_text(&groups, name);

		if (group == bt_value_array_get_length(all)) {
			bt_value_array_append_empty_map_element(all, &parameters);
			bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
		}
		parameters = bt_value_array_borrow_element_by_index(all, group);
		inputs = bt_value_map_borrow_entry_value(parameters, "inputs");
		bt_value_array_append_string_element(inputs, folders->items[i]);
		free(name);
	}
	for (uint32_t i = 0; is_sound && i < groups.count; i++)
		is_sound = add_source(graph, class, sw_interned(&groups, i),
				      bt_value_array_borrow_element_by_index(all, i), muxer);
	sw_interner_deinit(&groups);
	bt_value_put_ref(all);
	return is_sound;
}

static bool run_graph(struct reader *reader, const struct sw_ctf_folders *folders,
		      const bt_plugin *ctf, const bt_plugin *utilities)
{
	bt_graph *graph = bt_graph_create(folders->has_ctf_2 ? CTF_2_PROTOCOL : 0);
	const bt_component_filter *muxer;
	const bt_component_sink *sink;
	bool is_sound =
		!bt_graph_add_filter_component(
			graph,
			bt_plugin_borrow_filter_component_class_by_name_const(utilities, "muxer"),
			"muxer", NULL, BT_LOGGING_LEVEL_NONE, &muxer) &&
		add_sources(graph, bt_plugin_borrow_source_component_class_by_name_const(ctf, "fs"),
			    folders, muxer) &&
		!bt_graph_add_simple_sink_component(graph, "sink", NULL, consume, NULL, reader,
						    &sink) &&
		!bt_graph_connect_ports(
			graph, bt_component_filter_borrow_output_port_by_index_const(muxer, 0),
			bt_component_sink_borrow_input_port_by_index_const(sink, 0), NULL) &&
		!bt_graph_run(graph);
	const bt_error *error = bt_current_thread_take_error();

	if (!is_sound) {
		char *cause =
			sw_printable(error && bt_error_get_cause_count(error)
					     ? bt_error_cause_get_message(
						       bt_error_borrow_cause_by_index(error, 0))
					     : "");

		sw_fail("%s: the trace is truncated or damaged: %s", reader->folder, cause);
		free(cause);
	}
	if (error)
		bt_error_release(error);
	bt_graph_put_ref(graph);
	return is_sound;
}

static const bt_plugin *find_plugin(const char *name)
{
	const bt_plugin *plugin = NULL;

	/* Not in the user's own folder, whose plugins might be anything. */
	if (bt_plugin_find(name, BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin))
		sw_fail("libbabeltrace2 has no '%s' plugin", name);
	return plugin;
}

static bool is_readable(const char *folder, const struct sw_ctf_folders *folders)
{
	if (!folders->has_ctf_2 || bt_get_maximal_mip_version() >= CTF_2_PROTOCOL)
		return true;
	return !sw_fail(
		"%s: the trace is too new for libbabeltrace2 %u.%u: it is in CTF 2, which needs 2.1 or later",
		folder, bt_version_get_major(), bt_version_get_minor());
}

bool sw_ctf_read_messages(const char *folder, sw_message_handler *handle, void *context)
{
	struct reader reader = { folder, handle, context };
	const bt_plugin *ctf = NULL, *utilities = NULL;
	struct sw_ctf_folders folders = { 0 };
	bool is_sound = sw_ctf_find(folder, &folders) && is_readable(folder, &folders) &&
			(ctf = find_plugin("ctf")) && (utilities = find_plugin("utils")) &&
			run_graph(&reader, &folders, ctf, utilities);

	bt_plugin_put_ref(ctf);
	bt_plugin_put_ref(utilities);
	sw_ctf_folders_deinit(&folders);
	return is_sound;
}
