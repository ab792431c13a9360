-- +goose Up

CREATE INDEX events_kept ON events (producer_id, consumer_id, id) WHERE action = 'access_kept';

-- These find the code that owns a producer's sharing.
CREATE INDEX ownerships_by_producer ON ownerships (producer_id);
CREATE INDEX scans_owning ON scans (org) WHERE document->'owns' @> '[{}]';
