# Prometheus alerts for ktabled. alerts_test.yml holds their test cases.
groups:
  - name: ktabled
    rules:
      - alert: KtabledDown
        # Any job name will do. Once it fires, the alert itself remembers that the target is ours.
        expr: >-
          up == 0 and on (job, instance)
          (last_over_time(ktabled_build_info[1d]) or ALERTS{alertname="KtabledDown"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "ktabled on {{ $labels.instance }} does not answer"
          runbook_url: file:///usr/share/doc/ktabled/runbook.md#ktableddown

      - alert: KtabledTableNotReady
        expr: ktabled_table_state{state="ready"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Table {{ $labels.table }} is not ready, so lookups fail and streams wait"
          runbook_url: file:///usr/share/doc/ktabled/runbook.md#ktabledtablenotready

      # For tables that are loaded daily. Leave others out with {table!~"a|b"}.
      - alert: KtabledLoadMissing
        expr: ktabled_table_newest_row_age_seconds > 26 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Table {{ $labels.table }} has had no new row for {{ $value | humanizeDuration }}"
          runbook_url: file:///usr/share/doc/ktabled/runbook.md#ktabledloadmissing

      - alert: KtabledRowsFell
        expr: |
          ktabled_table_rows < 0.8 * max_over_time(ktabled_table_rows[6h])
          and ignoring (state) ktabled_table_state{state="ready"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Table {{ $labels.table }} has lost over a fifth of its rows"
          runbook_url: file:///usr/share/doc/ktabled/runbook.md#ktabledrowsfell

      - alert: KtabledBadRows
        expr: ktabled_table_bad_rows > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Table {{ $labels.table }} has {{ $value }} rows that cannot be read"
          runbook_url: file:///usr/share/doc/ktabled/runbook.md#ktabledbadrows

      - alert: KtabledStreamFailed
        expr: ktabled_stream_state{state="failed"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Stream {{ $labels.stream }} has stopped"
          runbook_url: file:///usr/share/doc/ktabled/runbook.md#ktabledstreamfailed

      # A stream that cannot reach Kafka does not know its lag.
      - alert: KtabledStreamWaiting
        expr: ktabled_stream_state{state="waiting"} == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Stream {{ $labels.stream }} is waiting for Kafka or a table"
          runbook_url: file:///usr/share/doc/ktabled/runbook.md#ktabledstreamwaiting

      # At its present pace, what is waiting would take it over five minutes.
      - alert: KtabledStreamLagging
        expr: ktabled_stream_lag > 1000 and ktabled_stream_lag > 300 * rate(ktabled_stream_in_total[5m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Stream {{ $labels.stream }} is {{ $value | humanize }} messages behind"
          runbook_url: file:///usr/share/doc/ktabled/runbook.md#ktabledstreamlagging

      - alert: KtabledDeadLetters
        expr: increase(ktabled_stream_dead_lettered_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Stream {{ $labels.stream }} is writing dead letters"
          runbook_url: file:///usr/share/doc/ktabled/runbook.md#ktableddeadletters

      # None in an hour, where the share dropped over the week would have made twenty.
      - alert: KtabledDropsStopped
        expr: |
          increase(ktabled_stream_dropped_total[1h]) == 0
          and
            increase(ktabled_stream_in_total[1h])
            * increase(ktabled_stream_dropped_total[7d]) / increase(ktabled_stream_in_total[7d])
            > 20
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Stream {{ $labels.stream }} has stopped dropping messages"
          runbook_url: file:///usr/share/doc/ktabled/runbook.md#ktableddropsstopped
