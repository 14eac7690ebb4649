/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "channel.h"

#include <linux/file.h>
#include <linux/proc_fs.h>

#include "../build_id.h"
#include "../compat/files.h"
#include "../objects.h"
#include "../script.h"
#include "../user/eviction.h"
#include "../user/files.h"
#include "../user/processes.h"
#include "../warnings.h"
#include "protocol.h"
#include "queue.h"

#define SW_COMPARED_BYTES 256

/* One read or write at a time, so their buffers need not be on the small stack. */
static DEFINE_MUTEX(sw_channel_mutex);
/* Guards who has the file open. Nothing waits while it is held. */
static DEFINE_MUTEX(sw_opener_mutex);

static struct file *sw_copy_of_vdso(const struct sw_file_identity *image)
{
	struct file *copy = sw_create_memory_file(SW_VDSO_NAME);
	loff_t position = 0;

	if (IS_ERR(copy))
		return copy;
	copy->f_mode |= FMODE_PREAD | FMODE_LSEEK;
	if (kernel_write(copy, image->owner, image->size, &position) == image->size)
		return copy;
	fput(copy);
	return ERR_PTR(-EIO);
}

/* Opens the very file that is mapped, even if it is deleted or in another mount namespace. */
static struct file *sw_reopen(const struct sw_file *file)
{
	struct file *opened;

	if (file->is_vdso)
		return sw_copy_of_vdso(&file->identity);
	if (!sw_script.is_privileged && !sw_may_read(file->pinned))
		return ERR_PTR(-EACCES);
	opened = dentry_open(&file->pinned->f_path, O_RDONLY | O_LARGEFILE, current_cred());
	if (IS_ERR(opened) || d_real_inode(opened->f_path.dentry) == file_inode(file->pinned))
		return opened;
	fput(opened);
	return ERR_PTR(-ESTALE);
}

static void sw_answer(struct sw_file *file, struct sw_object *object)
{
	smp_store_release(&file->object, object);
	WRITE_ONCE(sw_channel.is_slow, false);
	sw_dequeue(file, SW_ANSWERED);
}

static void sw_refuse(struct sw_file *file, const char *why)
{
	strscpy(file->trouble, why, sizeof(file->trouble));
	sw_answer(file, NULL);
}

static void sw_describe_request(const struct sw_file *file, const struct sw_build_id *id,
				struct sw_table_request *request)
{
	const struct sw_file_identity *identity = &file->identity;
	const struct super_block *disk = file->pinned ? file_inode(file->pinned)->i_sb : NULL;

	*request = (struct sw_table_request){
		.version = SW_PROTOCOL_VERSION,
		.file = file - sw_files,
		.flags = (sw_script.names_lines ? SW_REQUEST_LINES : 0) |
			 (disk && disk->s_magic != FUSE_SUPER_MAGIC ? SW_REQUEST_CACHEABLE : 0),
		.stamp = { disk ? disk->s_dev : 0, identity->inode, identity->generation,
			   identity->size, identity->changed.tv_sec, identity->changed.tv_nsec },
		.id_size = id->size,
	};
	memcpy(request->id, id->bytes, id->size);
	strscpy(request->path, file->path, sizeof(request->path));
}

/* A table that nobody needs yet leaves a quarter or a half of the room to those that are needed. */
static bool sw_has_room_for(const struct sw_file *file)
{
	const int urgency = READ_ONCE(file->urgency);
	const size_t share = SW_TABLE_BYTES_LIMIT / 4 * (urgency == SW_RAN_ALREADY ? 2 : 3);

	if (urgency == SW_JUST_MAPPED && READ_ONCE(sw_late_table_bytes) > share)
		sw_evict(0);
	return urgency == SW_NEEDED || READ_ONCE(sw_late_table_bytes) <= share;
}

/* Returns the size of the request, an error, or 0 if the file was settled without the helper. */
static ssize_t sw_send_request(struct sw_file *file, char __user *buffer)
{
	struct sw_table_request request;
	struct sw_object *named;
	struct sw_build_id id;
	struct file *opened;

	if (!sw_has_room_for(file)) {
		sw_dequeue(file, SW_UNASKED);
		return 0;
	}
	opened = sw_reopen(file);
	if (IS_ERR(opened)) {
		sw_refuse(file, "the script's owner cannot open it");
		return 0;
	}
	named = sw_object_by_build_id(sw_read_file, opened, &id);
	if (named) {
		fput(opened);
		sw_answer(file, named);
		return 0;
	}
	sw_describe_request(file, &id, &request);
	request.descriptor = get_unused_fd_flags(O_CLOEXEC);
	if (request.descriptor >= 0 && !copy_to_user(buffer, &request, sizeof(request))) {
		fd_install(request.descriptor, opened);
		return sizeof(request);
	}
	fput(opened);
	if (request.descriptor < 0)
		return request.descriptor;
	put_unused_fd(request.descriptor);
	return -EFAULT;
}

static ssize_t sw_channel_read(struct file *channel, char __user *buffer, size_t size,
			       loff_t *position)
{
	ssize_t result = 0;

	if (size < sizeof(struct sw_table_request))
		return -EINVAL;
	if (mutex_lock_interruptible(&sw_channel_mutex))
		return -ERESTARTSYS;
	if (!sw_channel.has_prefetched)
		sw_ask_for_running_processes();
	WRITE_ONCE(sw_channel.has_prefetched, true);
	while (!result) {
		int events = atomic_read(&sw_queue_events);
		struct sw_file *file;

		if (READ_ONCE(sw_channel.closing) || fatal_signal_pending(current))
			break;
		file = sw_next_request();
		if (file)
			result = sw_send_request(file, buffer);
		else
			result = wait_event_interruptible(sw_queue_waiters,
							  atomic_read(&sw_queue_events) != events);
	}
	mutex_unlock(&sw_channel_mutex);
	return result;
}

static bool sw_equals_user_bytes(const void *ours, const char __user *theirs, size_t size)
{
	static char piece[SW_COMPARED_BYTES];

	for (size_t done = 0; done < size; done += sizeof(piece)) {
		const size_t length = min(size - done, sizeof(piece));

		if (copy_from_user(piece, theirs + done, length) ||
		    memcmp(piece, ours + done, length) != 0)
			return false;
		cond_resched();
	}
	return true;
}

/* Copies of one file give equal tables, and so become one object with the same stack ids. */
static struct sw_object *sw_equal_object(const char __user *table, size_t size)
{
	sw_for_each_object(object) {
		if (object->table.header->size == size && sw_object_is(object, SW_OBJECT_USER) &&
		    sw_equals_user_bytes(object->table.header, table, size))
			return object;
	}
	return NULL;
}

/* Deleting a file moves its change time too, and the ids of a program that has gone want names. */
static bool sw_has_changed(const struct sw_file *file)
{
	const struct inode *inode = file->pinned ? file_inode(file->pinned) : NULL;
	struct timespec64 modified;

	return inode &&
	       (i_size_read(inode) != file->identity.size || !sw_read_mtime(&modified, inode) ||
		!timespec64_equal(&modified, &file->modified));
}

static bool sw_table_fits(size_t size)
{
	return size <= SW_TABLE_BYTES_LIMIT - sw_late_table_bytes;
}

/* Gives the fault, or null. */
static const char *sw_load_table(struct sw_table *table, const char __user *source, size_t size)
{
	void *bytes = __vmalloc(size, GFP_KERNEL | __GFP_NOWARN | __GFP_NORETRY);
	const char *fault = "no kernel memory for its table";

	if (bytes && !copy_from_user(bytes, source, size))
		fault = sw_table_init(table, bytes, size);
	if (!fault && table->header->object_kind != SW_OBJECT_USER)
		fault = "it is not a program or a library";
	if (fault)
		vfree(bytes);
	return fault;
}

/* Needs sw_late_objects_mutex. False, and no answer, if the table does not fit and may not yet. */
static bool sw_try_table(struct sw_file *file, const struct sw_table_reply *reply,
			 const char __user *source, size_t size, bool may_make_room)
{
	struct sw_object *object = sw_equal_object(source, size);
	const char *fault = NULL;
	struct sw_table table;

	WRITE_ONCE(file->over_limit, !object && !sw_table_fits(size));
	if (file->over_limit && may_make_room)
		return false;
	if (!object)
		fault = file->over_limit ? "no room" : sw_load_table(&table, source, size);
	if (fault) {
		sw_refuse(file, fault);
		return true;
	}
	object = object ?: sw_late_object_add(&table, file->path, reply->skipped_debug_file);
	if (READ_ONCE(file->urgency) == SW_NEEDED)
		sw_warn_of_skipped_debug_file(object);
	sw_answer(file, object);
	return true;
}

static int sw_take_table(struct sw_file *file, const struct sw_table_reply *reply,
			 const char __user *source, size_t size)
{
	for (bool may_make_room = size <= SW_TABLE_BYTES_LIMIT;; may_make_room = false) {
		bool is_answered;

		if (mutex_lock_killable(&sw_late_objects_mutex))
			return -EINTR;
		is_answered = sw_try_table(file, reply, source, size, may_make_room);
		mutex_unlock(&sw_late_objects_mutex);
		if (is_answered)
			return 0;
		sw_evict(size);
	}
}

static int sw_take_reply(const char __user *buffer, size_t size)
{
	static struct sw_table_reply reply;
	struct sw_file *file;

	if (size < sizeof(reply) || copy_from_user(&reply, buffer, sizeof(reply)) ||
	    reply.version != SW_PROTOCOL_VERSION || reply.file >= STAPWIND_MAX_FILES)
		return -EINVAL;
	reply.error[sizeof(reply.error) - 1] = '\0';
	reply.skipped_debug_file[sizeof(reply.skipped_debug_file) - 1] = '\0';
	file = &sw_files[reply.file];
	if (smp_load_acquire(&file->request) != SW_QUEUED)
		return -EINVAL;
	if (reply.error[0] || size == sizeof(reply))
		sw_refuse(file, reply.error);
	else if (sw_has_changed(file))
		sw_refuse(file, "it changed while it was read");
	else
		return sw_take_table(file, &reply, buffer + sizeof(reply), size - sizeof(reply));
	return 0;
}

static ssize_t sw_channel_write(struct file *channel, const char __user *buffer, size_t size,
				loff_t *position)
{
	int error;

	if (mutex_lock_interruptible(&sw_channel_mutex))
		return -ERESTARTSYS;
	error = sw_take_reply(buffer, size);
	mutex_unlock(&sw_channel_mutex);
	return error ?: (ssize_t)size;
}

static int sw_channel_open(struct inode *inode, struct file *channel)
{
	int error = 0;

	/* The file's mode would let anyone with CAP_DAC_OVERRIDE in. */
	if (!uid_eq(current_euid(), KUIDT_INIT(sw_stap_uid)))
		return -EACCES;
	mutex_lock(&sw_opener_mutex);
	if (sw_channel.helper || sw_channel.closing) {
		error = -EBUSY;
	} else {
		sw_channel.helper = get_pid(task_tgid(current));
		WRITE_ONCE(sw_helper_pid, current->tgid);
		WRITE_ONCE(sw_helper_state, SW_HELPER_ATTACHED);
	}
	mutex_unlock(&sw_opener_mutex);
	return error ?: nonseekable_open(inode, channel);
}

static int sw_channel_release(struct inode *inode, struct file *channel)
{
	sw_abandon_requests();
	mutex_lock(&sw_opener_mutex);
	put_pid(sw_channel.helper);
	sw_channel.helper = NULL;
	WRITE_ONCE(sw_helper_pid, -1);
	mutex_unlock(&sw_opener_mutex);
	return 0;
}

static int sw_channel_init(const char *name)
{
	static const struct proc_ops operations = {
		.proc_open = sw_channel_open,
		.proc_read = sw_channel_read,
		.proc_write = sw_channel_write,
		.proc_release = sw_channel_release,
	};

	sw_channel.entry = proc_create(name, 0600, NULL, &operations);
	if (!sw_channel.entry)
		return -ENOMEM;
	proc_set_user(sw_channel.entry, KUIDT_INIT(sw_stap_uid), KGIDT_INIT(sw_stap_gid));
	return 0;
}

static void sw_channel_deinit(void)
{
	mutex_lock(&sw_opener_mutex);
	WRITE_ONCE(sw_channel.closing, true);
	/* It may be stopped, or be waiting for a file server inside our read. */
	if (sw_channel.helper)
		kill_pid(sw_channel.helper, SIGKILL, 1);
	mutex_unlock(&sw_opener_mutex);
	sw_queue_changed(NULL);
	proc_remove(sw_channel.entry);
	sw_abandon_requests();
	irq_work_sync(&sw_queue_doorbell);
}
