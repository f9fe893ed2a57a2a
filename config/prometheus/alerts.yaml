apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: berth
  namespace: berth-system
spec:
  groups:
  - name: berth
    rules:
    - alert: BerthHasNoLeader
      expr: absent(berth_leader{job="berth"} == 1)
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: No replica of Berth leads, so its pods stay pending and its holds don't move.
    - alert: BerthRequestsFail
      expr: |
        sum(rate(berth_api_requests_total{job="berth", code=~"0|401|403|5.."}[5m]))
          / sum(rate(berth_api_requests_total{job="berth"}[5m])) > 0.1
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: Over a tenth of Berth's requests to the API server fail.
    - alert: BerthSchedulingErrors
      expr: sum(rate(scheduler_schedule_attempts_total{job="berth", result="error"}[5m])) > 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: Berth keeps failing to schedule pods, for reasons other than a lack of room.
    - alert: BerthCertificateExpiresSoon
      expr: |
        (berth_webhook_certificate_expiry_timestamp_seconds{job="berth"} > 0) - time() < 7 * 86400
      for: 1h
      labels: {severity: warning}
      annotations:
        summary: The webhook's certificate expires within a week, and Berth has not renewed it.
    - alert: BerthJournalFails
      expr: berth_journal_failing{job="berth"} == 1
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: Berth cannot write its journal, so history and usage have a gap. Its log says why.
    - alert: BerthJournalIsNotCopied
      expr: berth_journal_copy_failing{job="berth"} == 1
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: A replica cannot copy another's journal, so a failover would lose history. Its log says why.
  # Every replica serves the gauges of Reservations, so these take the `max` over replicas.
  - name: berth-promises
    rules:
    - alert: BerthReservationIsNotReady
      # Without the reason, whose every change would start the wait again.
      expr: |
        max by (namespace, name) (berth_reservation_ready{job="berth", reason!~"Upcoming|NotBooked"}) == 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: >-
          Reservation {{ $labels.namespace }}/{{ $labels.name }} is not Ready, so its pods may find no
          room. `berth explain` says why.
    - alert: BerthBookingIsNotReady
      expr: max by (namespace, name) (berth_booking_ready{job="berth"}) == 0
      for: 1m
      labels: {severity: critical}
      annotations:
        summary: >-
          The booked window of {{ $labels.namespace }}/{{ $labels.name }} has opened, but it is not
          Ready. `berth explain` says why.
    - alert: BerthHeldRoomIsIdle
      expr: |
        max by (namespace, resource) (berth_reservation_idle{job="berth", resource!="pods"})
          / max by (namespace, resource) (berth_reservation_held{job="berth"}) > 0.9
      for: 1d
      labels: {severity: info}
      annotations:
        summary: >-
          Over nine tenths of the {{ $labels.resource }} held for {{ $labels.namespace }} has been idle
          for a day. `berth usage --by reservation` shows which holds it is.
    - alert: BerthGuardIsOff
      expr: |
        max(berth_guard_on{job="berth"}) == 0
          and on () (berth_reservation_held{job="berth"} > 0 or berth_reservation_booked{job="berth"} > 0)
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: >-
          Room is held or booked, but the API server is not told to call the guard. Something may keep
          resetting ValidatingWebhookConfiguration/berth.
    - alert: BerthGuardIsUnsure
      expr: |
        sum(rate(berth_guard_reviews_total{job="berth", result="unsure"}[5m]))
          / sum(rate(berth_guard_reviews_total{job="berth"}[5m])) > 0.1
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: The guard admits over a tenth of other schedulers' writes without having judged them.
    - alert: BerthPeerIsDown
      expr: max by (peer) (berth_peer_up{job="berth"}) == 0
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: >-
          The peer {{ $labels.peer }} doesn't answer, so its virtual node takes no pods and those on it
          can't be seen.
