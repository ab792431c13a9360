-- +goose Up

-- What the identity provider last said of each person. Automatic rules run on this while their admin is away.
CREATE TABLE people (
    issuer       text NOT NULL,
    subject      text NOT NULL,
    identity     jsonb NOT NULL,
    signed_in_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (issuer, subject)
);

-- Earlier sign-ins were not recorded, so the time of those who saved rules starts now.
INSERT INTO people (issuer, subject, identity)
SELECT DISTINCT ON (1, 2) coalesce(author->>'issuer', ''), author->>'id', author
FROM rule_versions WHERE author->>'kind' = 'person' ORDER BY 1, 2, at DESC;
