// How requests are taken and time moves. The requests themselves are in operations.cpp.

#include "harness/server/session.h"
#include "harness/server/hook_messages.h"

namespace faultline::harness {

class Session::RemoteHook final : public workload::Hook {
 public:
  explicit RemoteHook(Session& session) : session_(session) {}
  std::optional<workload::Action> on_event(const workload::HookEvent& event,
                                           const workload::HookContext& context) override {
    return session_.ask(event, context);
  }

 private:
  Session& session_;
};

Session::Session(asio::io_context& io, ResolvedScenario input, Setup setup)
    : setup_(std::move(setup)),
      scenario_(input.scenario),
      tunnels_(io, scenario_),
      run_(std::move(input), extensions()) {}

runner::Extensions Session::extensions() {
  return {.hooks = {std::make_shared<RemoteHook>(*this)},
          .mailbox = tunnels_.mailbox(),
          .on_event = std::bind_front(&Session::publish, this)};
}

void Session::join(ClientId client, Peer& peer) {
  clients_.emplace(client, Client{peer, setup_.token.empty()});
}

void Session::leave(ClientId client) {
  clients_.erase(client);
  tunnels_.close_those_of(client);
  if (is_hook(client)) hook_.reset();
  if (!step_ || step_->client != client) return;
  step_->goal = kStart;
  if (is_advancing_) run_.end_advance();
}

void Session::reply(ClientId client, const Json& id, const Json& fields) {
  Json json{{"id", id},
            {"ok", true},
            {"now_ns", to_nanoseconds(run_.now() - kStart)},
            {"over", run_.is_over()}};
  if (!fields.is_null()) json.update(fields);
  clients_.at(client).peer.send(compact(json));
}

void Session::refuse(ClientId client, const RequestError& error, const Json& id) {
  Client& sender = clients_.at(client);
  sender.peer.send(compact(
      {{"id", id}, {"ok", false}, {"error", {{"code", error.code}, {"message", error.what()}}}}));
  if (!sender.is_trusted) sender.peer.hang_up();
}

bool Session::take(ClientId client, std::string_view line) {
  if (line.find_first_not_of(" \t\r") == std::string_view::npos) return true;
  // A web page can make a browser post lines to a local port.
  if (!line.starts_with('{') && line.find(" HTTP/1.") != std::string_view::npos)
    clients_.at(client).is_trusted = false;
  const bool is_asked = question_ != nullptr && !question_->is_answered && is_hook(client);
  const bool must_wait = owes_reply(client) && !is_asked;
  Json id;
  try {
    const Request request(line);
    id = request.id();
    if (must_wait && request.op() != "pause") return false;
    if (const Reply fields = dispatch(client, request)) reply(client, id, *fields);
  } catch (const RequestError& error) {
    if (must_wait) return false;
    refuse(client, error, id);
  } catch (const InputError& error) {
    refuse(client, {"bad_request", error.what()}, id);
  }
  return true;
}

void Session::settle(std::optional<Pending>& pending, const Json& fields) {
  const Pending done = *std::exchange(pending, std::nullopt);
  if (!clients_.contains(done.client)) return;
  reply(done.client, done.id, fields);
  clients_.at(done.client).peer.resume();
}

bool Session::advance() {
  if (finishing_) {
    is_advancing_ = true;
    const Json& result = run_.finish([this](double /*done*/) {
      setup_.wait(WallClock::now(), [] { return false; });
      return !is_shut_down_;
    });
    is_advancing_ = false;
    settle(finishing_, {{"result", result}});
    return true;
  }
  const std::optional<Instant> goal = step_                  ? step_->goal
                                      : pace_ == Pace::kFree ? kNever
                                      : pace_ == Pace::kData ? tunnels_.goal(run_.now())
                                                             : std::nullopt;
  if (!goal) return false;
  is_advancing_ = true;
  if (!run_.is_over() && run_.now() < *goal) run_.advance(*goal);
  is_advancing_ = false;
  if (step_ && (run_.is_over() || run_.now() >= step_->goal)) settle(step_, {});
  if (!run_.is_over() || pace_ == Pace::kPaused) return true;
  pace_ = Pace::kPaused;
  for (auto& [id, client] : clients_) {
    if (client.kinds)
      client.peer.send(
          compact({{"type", "over"}, {"now_ns", to_nanoseconds(run_.now() - kStart)}}));
  }
  return true;
}

void Session::publish(const Cause& cause, const Event& event) {
  for (auto& [id, client] : clients_) {
    if (!client.kinds || !(client.kinds->empty() || client.kinds->contains(name(event.kind))))
      continue;
    if (client.peer.is_backed_up()) {
      ++client.events_dropped;
      continue;
    }
    client.peer.send(compact({{"type", "event"},
                              {"at_ns", to_nanoseconds(event.at - kStart)},
                              {"fault", run_.id_of(cause.fault)},
                              {"kind", name(event.kind)},
                              {"place", event.place},
                              {"text", describe(event.kind, event.number, event.phrase)},
                              {"dropped", client.events_dropped}}));
  }
}

// Simulated time stands still meanwhile, and all clients are served.
std::optional<workload::Action> Session::ask(const workload::HookEvent& event,
                                             const workload::HookContext& context) {
  const std::string_view kind = workload::kHookEventNames[static_cast<std::size_t>(event.kind)];
  if (!hook_ || !(hook_->events.empty() || std::ranges::count(hook_->events, kind) > 0))
    return std::nullopt;
  const ClientId asked = hook_->client;
  Peer& peer = clients_.at(asked).peer;
  peer.send(compact(question_json(event, context)));
  peer.resume();
  Question question{event, context};
  question_ = &question;

  setup_.wait(WallClock::now() + hook_->timeout,
              [&] { return question.is_answered || !is_hook(asked) || is_shut_down_; });
  question_ = nullptr;
  if (!question.is_answered && is_hook(asked)) {
    // Or each of a dead switch's hundreds of events would wait as long.
    hook_.reset();
    clients_.at(asked).peer.send(compact({{"type", "hook_timeout"}, {"event", event.number}}));
  }
  return question.answer ? workload::action_of(*question.answer, event, context) : std::nullopt;
}

}  // namespace faultline::harness
