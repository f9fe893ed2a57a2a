# For each alert: series that look like trouble but aren't, and series that are.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
- name: A failover is quiet, but the loss of both leaders is not
  interval: 1m
  input_series:
  - series: berth_leader{job="berth", pod="a"}
    values: 1x9 0x30
  - series: berth_leader{job="berth", pod="b"}
    values: 0x11 1x9 stale
  alert_rule_test:
  - {eval_time: 11m, alertname: BerthHasNoLeader, exp_alerts: []}
  - {eval_time: 20m, alertname: BerthHasNoLeader, exp_alerts: []}
  - eval_time: 30m
    alertname: BerthHasNoLeader
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: >-
          No replica of Berth leads, so its pods stay pending and its holds don't move.

- name: Conflicts are no failures, but server errors are
  interval: 1m
  input_series:
  - series: berth_api_requests_total{job="berth", code="200"}
    values: 0+60x60
  - series: berth_api_requests_total{job="berth", code="409"}
    values: 0+60x60
  - series: berth_api_requests_total{job="berth", code="503"}
    values: 0x30 60+60x30
  alert_rule_test:
  - {eval_time: 30m, alertname: BerthRequestsFail, exp_alerts: []}
  - {eval_time: 40m, alertname: BerthRequestsFail, exp_alerts: []}
  - eval_time: 55m
    alertname: BerthRequestsFail
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: >-
          Over a tenth of Berth's requests to the API server fail.

- name: A lack of room is no error
  interval: 1m
  input_series:
  - series: scheduler_schedule_attempts_total{job="berth", result="unschedulable"}
    values: 0+60x60
  - series: scheduler_schedule_attempts_total{job="berth", result="error"}
    values: 0x30 1+1x30
  alert_rule_test:
  - {eval_time: 30m, alertname: BerthSchedulingErrors, exp_alerts: []}
  - {eval_time: 40m, alertname: BerthSchedulingErrors, exp_alerts: []}
  - eval_time: 55m
    alertname: BerthSchedulingErrors
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: >-
          Berth keeps failing to schedule pods, for reasons other than a lack of room.

- name: A replica without a certificate yet has none that expires
  interval: 1m
  input_series:
  - series: berth_webhook_certificate_expiry_timestamp_seconds{job="berth", pod="a"}
    values: 0x240
  - series: berth_webhook_certificate_expiry_timestamp_seconds{job="berth", pod="b"}
    values: 612000x240
  alert_rule_test:
  - {eval_time: 110m, alertname: BerthCertificateExpiresSoon, exp_alerts: []}
  - eval_time: 4h
    alertname: BerthCertificateExpiresSoon
    exp_alerts:
    - exp_labels: {severity: warning, job: berth, pod: b}
      exp_annotations:
        summary: >-
          The webhook's certificate expires within a week, and Berth has not renewed it.

- name: A journal that recovers is quiet
  interval: 1m
  input_series:
  - series: berth_journal_failing{job="berth", pod="a"}
    values: 1x10 0x10 1x20
  alert_rule_test:
  - {eval_time: 10m, alertname: BerthJournalFails, exp_alerts: []}
  - {eval_time: 20m, alertname: BerthJournalFails, exp_alerts: []}
  - eval_time: 40m
    alertname: BerthJournalFails
    exp_alerts:
    - exp_labels: {severity: warning, job: berth, pod: a}
      exp_annotations:
        summary: >-
          Berth cannot write its journal, so history and usage have a gap. Its log says why.

- name: A copy that recovers is quiet
  interval: 1m
  input_series:
  - series: berth_journal_copy_failing{job="berth", pod="a"}
    values: 1x10 0x10 1x20
  alert_rule_test:
  - {eval_time: 10m, alertname: BerthJournalIsNotCopied, exp_alerts: []}
  - {eval_time: 20m, alertname: BerthJournalIsNotCopied, exp_alerts: []}
  - eval_time: 40m
    alertname: BerthJournalIsNotCopied
    exp_alerts:
    - exp_labels: {severity: warning, job: berth, pod: a}
      exp_annotations:
        summary: >-
          A replica cannot copy another's journal, so a failover would lose history. Its log says
          why.

- name: One alert for both replicas and a changing reason, and none for an Upcoming or refused hold
  interval: 1m
  input_series:
  - series: berth_reservation_ready{job="berth", pod="a", namespace="shop", name="launch", reason="Unschedulable"}
    values: 0x9 stale
  - series: berth_reservation_ready{job="berth", pod="a", namespace="shop", name="launch", reason="Gathering"}
    values: _x10 0x10
  - series: berth_reservation_ready{job="berth", pod="b", namespace="shop", name="launch", reason="Gathering"}
    values: _x10 0x10
  - series: berth_reservation_ready{job="berth", pod="a", namespace="shop", name="later", reason="Upcoming"}
    values: 0x20
  - series: berth_reservation_ready{job="berth", pod="a", namespace="shop", name="refused", reason="NotBooked"}
    values: 0x20
  - series: berth_reservation_ready{job="berth", pod="a", namespace="shop", name="fine", reason="Held"}
    values: 1x20
  alert_rule_test:
  - {eval_time: 14m, alertname: BerthReservationIsNotReady, exp_alerts: []}
  - eval_time: 16m
    alertname: BerthReservationIsNotReady
    exp_alerts:
    - exp_labels: {severity: warning, namespace: shop, name: launch}
      exp_annotations:
        summary: >-
          Reservation shop/launch is not Ready, so its pods may find no room. `berth explain` says
          why.

- name: A booked window may be a moment late, but not a minute
  interval: 15s
  input_series:
  - series: berth_booking_ready{job="berth", pod="a", namespace="ml", name="train"}
    values: 0x20
  - series: berth_booking_ready{job="berth", pod="a", namespace="ml", name="tune"}
    values: 0 1x20
  alert_rule_test:
  - {eval_time: 30s, alertname: BerthBookingIsNotReady, exp_alerts: []}
  - eval_time: 2m
    alertname: BerthBookingIsNotReady
    exp_alerts:
    - exp_labels: {severity: critical, namespace: ml, name: train}
      exp_annotations:
        summary: >-
          The booked window of ml/train has opened, but it is not Ready. `berth explain` says why.

- name: Room that was used during the day is not idle
  interval: 5m
  input_series:
  - series: berth_reservation_held{job="berth", namespace="shop", resource="cpu"}
    values: 8x300
  - series: berth_reservation_idle{job="berth", namespace="shop", resource="cpu"}
    values: 8x300
  - series: berth_reservation_held{job="berth", namespace="shop", resource="pods"}
    values: 2x300
  - series: berth_reservation_idle{job="berth", namespace="shop", resource="pods"}
    values: 2x300
  - series: berth_reservation_held{job="berth", namespace="batch", resource="cpu"}
    values: 8x300
  - series: berth_reservation_idle{job="berth", namespace="batch", resource="cpu"}
    values: 8x140 2x10 8x150
  alert_rule_test:
  - {eval_time: 23h, alertname: BerthHeldRoomIsIdle, exp_alerts: []}
  - eval_time: 1450m
    alertname: BerthHeldRoomIsIdle
    exp_alerts:
    - exp_labels: {severity: info, namespace: shop, resource: cpu}
      exp_annotations:
        summary: >-
          Over nine tenths of the cpu held for shop has been idle for a day. `berth usage --by
          reservation` shows which holds it is.

- name: The guard may be off only while nothing is held
  interval: 1m
  input_series:
  - series: berth_guard_on{job="berth", pod="a"}
    values: 0x9 1x9 0x20
  - series: berth_reservation_held{job="berth", namespace="shop", resource="cpu"}
    values: _x10 8x30
  - series: berth_reservation_held{job="berth", namespace="shop", resource="memory"}
    values: _x10 1024x30
  alert_rule_test:
  - {eval_time: 9m, alertname: BerthGuardIsOff, exp_alerts: []}
  - {eval_time: 19m, alertname: BerthGuardIsOff, exp_alerts: []}
  - eval_time: 30m
    alertname: BerthGuardIsOff
    exp_alerts: &guard-is-off
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: >-
          Room is held or booked, but the API server is not told to call the guard. Something may
          keep resetting ValidatingWebhookConfiguration/berth.

- name: A booking needs the guard too
  interval: 1m
  input_series:
  - series: berth_guard_on{job="berth", pod="a"}
    values: 0x20
  - series: berth_reservation_booked{job="berth", namespace="ml", resource="cpu"}
    values: 0x9 8x10
  alert_rule_test:
  - {eval_time: 9m, alertname: BerthGuardIsOff, exp_alerts: []}
  - {eval_time: 16m, alertname: BerthGuardIsOff, exp_alerts: *guard-is-off}

- name: Refusals are the guard at work, but unsure reviews are not
  interval: 1m
  input_series:
  - series: berth_guard_reviews_total{job="berth", result="admitted"}
    values: 0+10x60
  - series: berth_guard_reviews_total{job="berth", result="refused"}
    values: 0+10x60
  - series: berth_guard_reviews_total{job="berth", result="unsure"}
    values: 0+1x30 40+10x30
  alert_rule_test:
  - {eval_time: 30m, alertname: BerthGuardIsUnsure, exp_alerts: []}
  - {eval_time: 40m, alertname: BerthGuardIsUnsure, exp_alerts: []}
  - eval_time: 55m
    alertname: BerthGuardIsUnsure
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: >-
          The guard admits over a tenth of other schedulers' writes without having judged them.

- name: A peer that either replica reaches is up
  interval: 1m
  input_series:
  - series: berth_peer_up{job="berth", pod="a", peer="west"}
    values: 1 0 0 1x7 0x10
  - series: berth_peer_up{job="berth", pod="a", peer="east"}
    values: 0x20
  - series: berth_peer_up{job="berth", pod="b", peer="east"}
    values: 1x20
  alert_rule_test:
  - {eval_time: 2m, alertname: BerthPeerIsDown, exp_alerts: []}
  - {eval_time: 10m, alertname: BerthPeerIsDown, exp_alerts: []}
  - eval_time: 18m
    alertname: BerthPeerIsDown
    exp_alerts:
    - exp_labels: {severity: warning, peer: west}
      exp_annotations:
        summary: >-
          The peer west doesn't answer, so its virtual node takes no pods and those on it can't be
          seen.
