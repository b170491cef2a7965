#include "record/service/service.h"

#include "record/processes.h"
#include "record/service/generator.h"
#include "record/service/listening.h"

#include <unistd.h>

/* A server is at rest once no tick has found it at work for this long. */
#define REST_SECONDS 0.12
/* How long it may take to get there: after it begins to listen, and after the load, of which it may have a backlog. */
#define START_UP_SECONDS 10.0
#define BACKLOG_SECONDS 30.0
/* Counting sockets takes long, so the pause between two counts grows to this share of the time so far. */
#define COUNTING_PAUSE_SHARE 0.25

enum phase { STARTING, LISTENING, WARMING_UP, LOADED, DRAINING, OVER, FAILED };

struct bf_service {
    const struct bf_record_options *options;
    struct bf_generator *generator;
    enum phase phase;
    double phase_seconds, work_seconds; /* when the phase began, and when the server was last seen at work */
    bool rests;                         /* it did before the load, as one that polls never does */
    bool measuring, was_measured, has_backlog, was_stopped;
    int load_status;
    unsigned idle_sockets, most_sockets;
    double next_count_seconds; /* into the load */
    struct bf_error failure;
};

struct bf_service *bf_service_new(const struct bf_record_options *options, struct bf_error *err)
{
    struct bf_generator *generator = bf_generator_new(options->load, err);
    if (!generator)
        return NULL;
    struct bf_service *service = g_new(struct bf_service, 1);
    *service = (struct bf_service){.options = options, .generator = generator};
    return service;
}

void bf_service_free(struct bf_service *service)
{
    if (!service)
        return;
    bf_generator_free(service->generator);
    g_free(service);
}

GArray *bf_service_processes(const struct bf_service *service)
{
    pid_t pid = service->options->pid;
    return pid ? bf_process_family(pid) : bf_process_descendants(getpid(), bf_generator_keeper(service->generator));
}

static enum bf_activity activity_of(const GArray *processes, const struct bf_meter *meter)
{
    enum bf_activity most = BF_ACTIVITY_ENDED;
    for (guint i = 0; i < processes->len && most != BF_ACTIVITY_WORKING; i++) {
        enum bf_activity activity = bf_process_activity(g_array_index(processes, struct bf_process, i).id);
        most = MAX(most, activity);
    }
    bool at_work;
    if (most != BF_ACTIVITY_ENDED && meter->sees_work && meter->sees_work(meter->context, &at_work))
        return at_work ? BF_ACTIVITY_WORKING : BF_ACTIVITY_RESTING;
    return most;
}

static bool is_at_rest(struct bf_service *service, const struct bf_meter *meter, double now)
{
    g_autoptr(GArray) processes = bf_service_processes(service);
    if (activity_of(processes, meter) == BF_ACTIVITY_WORKING)
        service->work_seconds = now;
    return now - service->work_seconds >= REST_SECONDS;
}

static enum phase await_socket(struct bf_service *service, const struct bf_meter *meter, double now)
{
    g_autoptr(GArray) processes = bf_service_processes(service);
    if (bf_is_listening(processes))
        return LISTENING;
    /* A daemon's first process may end between two looks, before its child is seen. */
    if (activity_of(processes, meter) != BF_ACTIVITY_ENDED)
        service->work_seconds = now;
    if (now - service->work_seconds >= REST_SECONDS)
        bf_error_set(&service->failure, "the server ended before it listened on any socket, so the load was not run; "
                                        "give the server as the command, and its client as --load");
    else if (now >= service->options->listen_seconds)
        bf_error_set(&service->failure,
                     "the server did not listen on any socket within %g s, so the load was not run; check its "
                     "settings, or allow it longer with --listen-timeout",
                     service->options->listen_seconds);
    else
        return STARTING;
    return FAILED;
}

static enum phase begin(struct bf_service *service, const struct bf_meter *meter)
{
    if (meter->begin(meter->context, &service->failure) < 0)
        return FAILED;
    service->measuring = service->was_measured = true;
    return LOADED;
}

static void end(struct bf_service *service, const struct bf_meter *meter)
{
    if (service->measuring)
        meter->end(meter->context);
    service->measuring = false;
    bf_generator_stop(service->generator);
}

static unsigned count_sockets(const struct bf_service *service)
{
    g_autoptr(GArray) processes = bf_service_processes(service);
    return bf_count_sockets(processes);
}

static enum phase await_start_up(struct bf_service *service, const struct bf_meter *meter, double now)
{
    service->rests = is_at_rest(service, meter, now);
    if (!service->rests && now - service->phase_seconds < START_UP_SECONDS)
        return LISTENING;
    service->idle_sockets = service->most_sockets = count_sockets(service);
    enum phase next = service->options->skip_seconds > 0 ? WARMING_UP : begin(service, meter);
    if (next != FAILED)
        bf_generator_start(service->generator);
    return next;
}

static enum phase await_load(struct bf_service *service, const struct bf_meter *meter, double now)
{
    const struct bf_record_options *options = service->options;
    double seconds = now - service->phase_seconds;
    if (bf_generator_has_ended(service->generator, &service->load_status))
        return DRAINING;
    if (service->phase == WARMING_UP)
        return seconds < options->skip_seconds ? WARMING_UP : begin(service, meter);
    if (seconds >= service->next_count_seconds) {
        unsigned sockets = count_sockets(service);
        service->most_sockets = MAX(service->most_sockets, sockets);
        service->next_count_seconds = seconds * (1 + COUNTING_PAUSE_SHARE);
    }
    service->was_stopped = options->duration_seconds > 0 && seconds >= options->duration_seconds;
    return service->was_stopped ? OVER : LOADED;
}

/* After a load that failed, this gives a server that has crashed the time to show it. */
static enum phase await_backlog(struct bf_service *service, const struct bf_meter *meter, double now)
{
    bool matters = service->rests && service->load_status == 0;
    if (is_at_rest(service, meter, now))
        return OVER;
    if (now - service->phase_seconds < (matters ? BACKLOG_SECONDS : REST_SECONDS))
        return DRAINING;
    service->has_backlog = matters;
    return OVER;
}

bool bf_service_step(struct bf_service *service, const struct bf_meter *meter, double elapsed_seconds)
{
    static enum phase (*const steps[OVER])(struct bf_service *, const struct bf_meter *,
                                           double) = {[STARTING] = await_socket,
                                                      [LISTENING] = await_start_up,
                                                      [WARMING_UP] = await_load,
                                                      [LOADED] = await_load,
                                                      [DRAINING] = await_backlog};
    if (service->phase >= OVER)
        return true;
    enum phase next = steps[service->phase](service, meter, elapsed_seconds);
    if (next != service->phase)
        service->phase_seconds = service->work_seconds = elapsed_seconds;
    service->phase = next;
    if (next >= OVER)
        end(service, meter);
    return next >= OVER;
}

static int explain_failed_load(int status, struct bf_error *err)
{
    if (status == BF_STATUS_NOT_FOUND || status == BF_STATUS_CANNOT_RUN)
        return bf_error_set(err,
                            "the load could not be run (exit status %d); --load takes a line for sh, of this "
                            "machine's own programs",
                            status);
    return bf_error_set(err,
                        "the load failed with exit status %d, so there is no profile; see its messages above, and "
                        "check that it uses the server's address and port",
                        status);
}

int bf_service_finish(struct bf_service *service, const struct bf_meter *meter, const struct bf_child_result *result,
                      struct bf_error *err)
{
    end(service, meter);
    if (result->interrupted)
        return service->was_measured ? 0 : bf_error_set(err, "stopped before any of the load had been measured");
    if (result->failed_unasked)
        return bf_error_set(err, "the server ended with exit status %d %s; see its messages above", result->exit_status,
                            service->phase <= LISTENING ? "before the load could be run" : "under the load");
    if (service->phase == FAILED)
        return bf_error_set(err, "%s", service->failure.message);
    if (service->load_status != 0)
        return explain_failed_load(service->load_status, err);
    if (!service->was_measured)
        return bf_error_set(err, "the load ended before --skip had passed; skip less, or give a longer load");
    return 0;
}

void bf_service_note_end(const struct bf_service *service, const struct bf_child_result *result,
                         struct bf_profile *profile)
{
    profile->load = g_strdup(service->options->load);
    /* A load that ends before the first count has shown nothing. */
    if (service->next_count_seconds > 0)
        profile->figures[BF_FIGURE_LOAD_CONNECTIONS] = service->most_sockets - service->idle_sockets;
    /* The status of a server that was stopped says nothing about it, and that is how a load ends. */
    if (result->interrupted || service->was_stopped)
        bf_child_note_end(&(struct bf_child_result){.exit_status = result->exit_status,
                                                    .interrupted = result->interrupted,
                                                    .stopped = service->was_stopped},
                          profile);
    if (service->has_backlog)
        bf_warn(profile->warnings, BF_WARNING_SERVER_STILL_BUSY, BF_DETAIL("%.0f", BACKLOG_SECONDS));
}

int bf_service_explain_idle(struct bf_error *err)
{
    return bf_error_set(err, "the server did no work while the load ran; check that the load uses the server's address "
                             "and port, and that it waits for what it starts in the background");
}
