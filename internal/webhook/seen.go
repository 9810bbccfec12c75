package webhook

import (
	"crypto/sha256"
	"database/sql"
	"embed"
	"time"

	"github.com/playhead/playhead/store"
)

//go:embed migrations
var migrations embed.FS

const (
	keptIDs = 1000
	keptFor = 24 * time.Hour
)

// firstSight notes a delivery, and reports whether it is new. GitHub does not sign
// its id, so a body that was seen is a repeat under any id.
func firstSight(st *store.Store, id string, body []byte, now time.Time) (first bool, err error) {
	tables, err := st.Tables("webhook", migrations)
	if err != nil {
		return false, err
	}
	digest := sha256.Sum256(body)
	err = tables.Write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM webhook_deliveries WHERE arrived < ?`, now.Add(-keptFor).UnixMicro()); err != nil {
			return err
		}
		result, err := tx.Exec(`INSERT INTO webhook_deliveries (id, digest, arrived) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`,
			id, digest[:], now.UnixMicro())
		if err != nil {
			return err
		}
		added, err := result.RowsAffected()
		if err != nil {
			return err
		}
		first = added == 1
		_, err = tx.Exec(`DELETE FROM webhook_deliveries WHERE n IN (SELECT n FROM webhook_deliveries ORDER BY n DESC LIMIT -1 OFFSET ?)`, keptIDs)
		return err
	})
	return first && err == nil, err
}
