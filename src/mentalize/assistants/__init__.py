"""Who helps: by acting, or by telling."""
