/* terminal.c: messages, the progress bar, questions and signals.
 * I1. The bar is drawn and erased under the lock of standard error, so a message never lands in the middle of it. */
#include "cli/terminal.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_START_MS = 400, REDRAW_MS = 100, PREFER_TOTAL_MS = 1000, BAR_CELLS = 24 };

static struct {
    bool enabled, visible;
    int64_t started_ms, drawn_ms, total_seen_ms;
} bar;
static cenote_monitor *_Atomic watched;
static atomic_int caught_signal;

static void erase_bar(void) {
    if (!bar.visible) return;
    fputs("\r\033[K", stderr);
    bar.visible = false;
}

/* The C1 control, line separator or change of direction that the UTF-8 starts with, as in base/controls.h; or 0. */
static unsigned wide_control(const unsigned char *at) {
    if (at[0] == 0xc2) return at[1] >= 0x80 && at[1] <= 0x9f ? at[1] : 0;
    if (at[0] != 0xe2 || (at[1] & 0xc0) != 0x80 || (at[2] & 0xc0) != 0x80) return 0;
    unsigned code_point = 0x2000U | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
    bool controls = (code_point >= 0x2028 && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
    return controls ? code_point : 0;
}

/* Text from files and names must not be able to drive the terminal, so controls are written as escapes. A document
 * keeps its lines and tabs, and gets only escapes that JSON has. */
static void put_escaped(const char *text, bool is_document, FILE *out) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        unsigned wide = wide_control(at);
        if (wide) {
            fprintf(out, "\\u%04x", wide);
            at += wide < 0x800 ? 1 : 2;
        } else if ((*at >= 0x20 && *at != 0x7f) || (is_document && (*at == '\n' || *at == '\t'))) {
            fputc(*at, out);
        } else {
            fprintf(out, is_document ? "\\u%04x" : "\\x%02x", *at);
        }
    }
}

void cn_terminal_print(const char *document) {
    if (isatty(STDOUT_FILENO))
        put_escaped(document, true, stdout);
    else
        fputs(document, stdout);
}

void cn_terminal_say(const char *format, ...) {
    char start[2048], *line = NULL; /* most lines need no memory, so they are said even when there is none */
    va_list values;
    va_start(values, format);
    bool is_long = vsnprintf(start, sizeof start, format, values) >= (int)sizeof start;
    va_end(values);
    va_start(values, format);
    if (is_long && vasprintf(&line, format, values) < 0) line = NULL;
    va_end(values);
    flockfile(stderr);
    erase_bar();
    put_escaped(line ? line : start, false, stderr);
    fputc('\n', stderr);
    fflush(stderr);
    funlockfile(stderr);
    free(line);
}

unsigned cn_terminal_width(int descriptor) {
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool cn_terminal_ask(const char *question) {
    cn_terminal_stop_progress();
    put_escaped(question, false, stderr);
    fputs(" [y/N] ", stderr);
    fflush(stderr);
    char answer[16];
    if (!fgets(answer, sizeof answer, stdin)) {
        fputc('\n', stderr);
        return false;
    }
    answer[strcspn(answer, "\r\n")] = '\0';
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void draw_bar(const cenote_progress *progress, int64_t elapsed_ms) {
    char gauge[BAR_CELLS + 16] = "", line[160];
    if (progress->total > 0) {
        double share = progress->done < progress->total ? (double)progress->done / (double)progress->total : 1;
        char cells[BAR_CELLS + 1] = "";
        memset(cells, '=', (size_t)(share * BAR_CELLS));
        snprintf(gauge, sizeof gauge, " [%-*s] %3d%%", BAR_CELLS, cells, (int)(share * 100));
    }
    snprintf(line, sizeof line, "%s%s  %" PRIu64 " rows  %" PRId64 " s", progress->step ? progress->step : "working",
             gauge, progress->rows, elapsed_ms / 1000);
    unsigned width = cn_terminal_width(STDERR_FILENO);
    fprintf(stderr, "\r%.*s\033[K", width ? (int)width - 1 : 79, line);
    fflush(stderr);
    bar.visible = true;
}

/* A load reports both its input, whose size is known, and its output, whose size is not. The former is shown. */
static int on_progress(void *unused, const cenote_progress *progress) {
    (void)unused;
    if (strcmp(progress->step, "waiting") == 0) return 0;
    int64_t now = now_ms();
    flockfile(stderr);
    if (progress->total > 0) bar.total_seen_ms = now;
    bool outshone = progress->total == 0 && now - bar.total_seen_ms < PREFER_TOTAL_MS;
    if (bar.enabled && !outshone && now - bar.started_ms >= QUIET_START_MS && now - bar.drawn_ms >= REDRAW_MS) {
        draw_bar(progress, now - bar.started_ms);
        bar.drawn_ms = now;
    }
    funlockfile(stderr);
    return 0;
}

void cn_terminal_stop_progress(void) {
    flockfile(stderr);
    erase_bar();
    fflush(stderr);
    bar.enabled = false;
    funlockfile(stderr);
}

static void on_signal(int number) {
    caught_signal = number;
    cenote_monitor *monitor = watched;
    if (monitor) cenote_monitor_cancel(monitor);
}

/* Without SA_RESTART, so that a wait for input ends. A signal that the parent ignores, as nohup does, stays ignored. */
static void catch_once(int number) {
    struct sigaction previous, action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    if (sigaction(number, NULL, &previous) == 0 && previous.sa_handler != SIG_IGN) sigaction(number, &action, NULL);
}

cenote_status cn_terminal_watch(cenote_monitor **out, cenote_error *err) {
    const char *kind = getenv("TERM");
    bar.enabled = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
    bar.started_ms = now_ms();
    CN_CLI_TRY(cenote_monitor_open(bar.enabled ? on_progress : NULL, NULL, out, err));
    watched = *out;
    catch_once(SIGINT);
    catch_once(SIGTERM);
    catch_once(SIGHUP);
    return CENOTE_OK;
}

void cn_terminal_unwatch(void) {
    cn_terminal_stop_progress();
    cenote_monitor_close(atomic_exchange(&watched, NULL));
}

int cn_terminal_signal(void) { return caught_signal; }
