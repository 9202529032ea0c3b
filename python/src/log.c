/* log.c: the queue between the library's threads and Python's `logging` and `warnings`. */
#include "call.h"

#include "log.h"

#include <pthread.h>

/* Nobody delivers while another library pulls a long stream, so the queue is bounded. Warnings have room to spare. */
#define MAX_ENTRIES 1024
#define MAX_ENTRIES_FOR_WARNING 2048

typedef struct entry {
    struct entry *next;
    cenote_log_level level;
    char message[];
} entry;

typedef struct {
    pthread_mutex_t mutex;
    entry *first, *last;
    size_t count;
} entry_queue;

static entry_queue queue = {.mutex = PTHREAD_MUTEX_INITIALIZER};

void cn_py_log_queue(void *unused, cenote_log_level level, const char *message) {
    (void)unused;
    size_t size = strlen(message) + 1;
    pthread_mutex_lock(&queue.mutex);
    bool has_room = queue.count < (level == CENOTE_LOG_WARNING ? MAX_ENTRIES_FOR_WARNING : MAX_ENTRIES);
    entry *added = has_room ? malloc(sizeof *added + size) : NULL;
    if (added) {
        *added = (entry){.level = level};
        memcpy(added->message, message, size);
        *(queue.first ? &queue.last->next : &queue.first) = added;
        queue.last = added;
        queue.count++;
    }
    pthread_mutex_unlock(&queue.mutex);
}

static entry *take_oldest(void) {
    pthread_mutex_lock(&queue.mutex);
    entry *oldest = queue.first;
    if (oldest) {
        queue.first = oldest->next;
        queue.count--;
    }
    pthread_mutex_unlock(&queue.mutex);
    return oldest;
}

bool cn_py_log_deliver(void) {
    for (entry *next; (next = take_oldest());) {
        PyObject *done =
            cn_py_invoke("cenote._log", "deliver", "(iN)", (int)next->level, cn_py_from_text(next->message));
        free(next);
        if (!done) return false;
        Py_DECREF(done);
    }
    return true;
}

/* The entries are the parent's to deliver, and one of its threads may have held the lock. */
static void after_fork(void) { queue = (entry_queue){.mutex = PTHREAD_MUTEX_INITIALIZER}; }

bool cn_py_log_init(void) { return pthread_atfork(NULL, NULL, after_fork) == 0; }
